"""Calls to language models: typed answers, retries, limits and cost."""

from moot.models.answers import TypedAnswer, ask_typed
from moot.models.calls import (
    Call,
    ChatMessage,
    Journal,
    ModelConfig,
    OverBudget,
    PromptTooLong,
    ProviderFailure,
    Reply,
    Request,
    Tool,
)
from moot.models.client import Models

__all__ = [
    "Call",
    "ChatMessage",
    "Journal",
    "ModelConfig",
    "Models",
    "OverBudget",
    "PromptTooLong",
    "ProviderFailure",
    "Reply",
    "Request",
    "Tool",
    "TypedAnswer",
    "ask_typed",
]
