"""Calls to language models: typed answers, retries, limits and cost."""

from moot.models.answers import TypedAnswer, ask_typed
from moot.models.calls import Call, Journal, ModelConfig, OverBudget, PromptTooLong, ProviderFailure, Reply, Request
from moot.models.client import Models

__all__ = [
    "Call",
    "Journal",
    "ModelConfig",
    "Models",
    "OverBudget",
    "PromptTooLong",
    "ProviderFailure",
    "Reply",
    "Request",
    "TypedAnswer",
    "ask_typed",
]
