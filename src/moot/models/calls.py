"""What goes to a model, what comes back, and who keeps the record."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, Protocol, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from moot.errors import MootError
from moot.masking import mask_variable
from moot.trace import ToolCall

DEFAULT_MAX_TOKENS = 8192


class ProviderFailure(MootError):
    """A call got no reply. The work that needed it stays unfinished, and can be resumed."""


class OverBudget(ProviderFailure):
    """The call's worst case does not fit in what is left of the budget."""


class PromptTooLong(ProviderFailure):
    """The prompt does not fit in the model's context."""


class ModelConfig(BaseModel):
    """A study's `[models."NAME"]` table: how to reach a model, not how it plays."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: int | None = Field(default=None, ge=1, le=100_000)
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    cached_input_price: float | None = Field(default=None, ge=0)
    cache_write_price: float | None = Field(default=None, ge=0)
    timeout: float = Field(default=600, gt=0)
    retries: int = Field(default=8, ge=0, le=100)
    max_wait: float = Field(default=600, ge=0)
    rating: float | None = None

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError("must start with http:// or https:// and name a host")
            if parts.username or parts.password or parts.query:
                raise ValueError("must hold no password or query, as it is stored; name a key with api_key_env")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError("must be the name of an environment variable, not the key itself")
        if name:
            mask_variable(name)
        return name


@dataclass(frozen=True, slots=True)
class Call:
    """What a call is for. A reply is kept under this, and serves nothing else."""

    subject: str
    """An episode's id, or a log's digest. Empty for a call about many runs."""
    step: int
    purpose: str = "move"
    attempt: int = 0
    """1 for the repair request."""
    seat: str = ""
    """Prompts of one seat are alike, and are compressed against each other."""


@dataclass(frozen=True, slots=True)
class ChatMessage:
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    cache_point: int = 0
    """How many characters of a user's message later requests will repeat. Any number marks a tool's whole result."""
    tool_calls: tuple[ToolCall, ...] = ()
    """Those that an assistant's message made."""
    call_id: str | None = None
    """The call that a tool's message answers."""

    def as_dict(self) -> dict[str, Any]:
        """The stored form. Judges' replies are found by its digest, so a field that is not set stays out."""
        extras = {"tool_calls": [asdict(call) for call in self.tool_calls], "call_id": self.call_id}
        return {"role": self.role, "content": self.content} | {key: value for key, value in extras.items() if value}


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON schema of its arguments."""


@dataclass(frozen=True, slots=True)
class Request:
    """Messages for a model, the tools that it may call, and the type of answer wanted, if not free text."""

    conversation: tuple[ChatMessage, ...]
    answer_type: type[BaseModel] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()
    cache_key: str = ""
    """Shared by the requests that begin alike. The client sets it."""

    @classmethod
    def of(
        cls,
        rules: str,
        history: str,
        now: str,
        answer_type: type[BaseModel],
        settings: Mapping[str, Any] | None = None,
        *,
        cached: bool = True,
    ) -> Self:
        """One question, in the order that lets providers cache it: `rules` never change, and `history` only grows.

        Writing to a cache costs extra, so a history that no later request repeats should not be `cached`.
        """
        repeated = f"{history}\n\n" if history else ""
        asked = ChatMessage("user", repeated + now, cache_point=len(repeated) if cached else 0)
        return cls((ChatMessage("system", rules), asked), answer_type, settings or {})

    def followed_by(self, *messages: ChatMessage) -> Self:
        return replace(self, conversation=(*self.conversation, *messages))

    @property
    def sent(self) -> tuple[ChatMessage, ...]:
        """The conversation with the answer's schema stated, since native structured output hides it from the model."""
        if self.answer_type is None:
            return self.conversation
        first, *rest = self.conversation
        rules, rest = (first.content, rest) if first.role == "system" else ("", [first, *rest])
        return ChatMessage("system", f"{rules}\n\n{_format_instruction(self.answer_type)}".lstrip()), *rest

    @property
    def max_tokens(self) -> int:
        return int(self.settings.get("max_tokens", DEFAULT_MAX_TOKENS))

    def messages(self) -> list[dict[str, Any]]:
        """What is sent, in its stored form."""
        return [message.as_dict() for message in self.sent]


@dataclass(frozen=True, slots=True)
class Reply:
    """A reply as it was received. Tokens and cost are None where they are unknown."""

    text: str
    reasoning: str = ""
    finish: Literal["stop", "truncated", "refused"] = "stop"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The settings that were really sent."""
    input_tokens: int | None = None
    """All of the prompt, cached or not."""
    output_tokens: int | None = None
    """The answer and its reasoning."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    seconds: float = 0
    cost: float | None = None
    tool_calls: tuple[ToolCall, ...] = ()


class Backend(Protocol):
    """Makes one attempt at a call, and raises an `AttemptError` if it fails."""

    async def send(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


class Journal(Protocol):
    """The durable record of calls and of money."""

    async def recall(self, call: Call) -> Reply | None:
        """The reply that this very call has already had."""

    async def reserve(self, model: str, worst_cost: float | None) -> int:
        """Set aside an attempt's worst case, waiting for room if need be, or raise `OverBudget`."""

    async def release(self, reservation: int, *, maybe_billed: bool) -> None:
        """End an attempt that got no reply. One that may have been billed keeps its reservation."""

    async def record(
        self, reservation: int, call: Call, model: str, messages: list[dict[str, Any]], reply: Reply
    ) -> None:
        """Keep the reply, and put its cost in place of the reservation."""


@lru_cache(maxsize=256)
def schema_of(answer_type: type[BaseModel]) -> dict[str, Any]:
    """The type's JSON schema as strict mode wants it: every field required, and no defaults or titles."""

    def strict(node: Any) -> Any:
        if isinstance(node, list):
            return [strict(item) for item in node]
        if not isinstance(node, dict):
            return node
        kept = {key: strict(value) for key, value in node.items() if key not in ("title", "default")}
        for names in ("properties", "$defs"):
            if names in node:
                kept[names] = {name: strict(value) for name, value in node[names].items()}
        if "properties" in node:
            kept = {"additionalProperties": False, **kept, "required": list(node["properties"])}
        return kept

    schema: dict[str, Any] = strict(answer_type.model_json_schema())
    return schema


@lru_cache(maxsize=256)
def _format_instruction(answer_type: type[BaseModel]) -> str:
    schema = json.dumps(schema_of(answer_type), separators=(",", ":"), ensure_ascii=False)
    return f"Reply with one JSON object that fits this schema:\n{schema}"
