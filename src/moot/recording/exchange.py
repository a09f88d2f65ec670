"""One HTTP request of a program with its answer, and what that says as a model call."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from moot.recording.protocols import Json, Protocol, protocol_for
from moot.recording.protocols.base import text_of
from moot.recording.protocols.chat import SYSTEM_ROLES
from moot.recording.protocols.responses import Responses, ServerItems

# A body comes from outside, and may have any shape. One that is no model call is kept and replayed as bytes.
MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, RecursionError)


@dataclass(slots=True)
class Exchange:
    number: int
    """Its place in the order of arrival. So it comes after every exchange that it depends on."""
    variable: str
    """The base-URL variable that it came through."""
    method: str
    path: str
    request: bytes = b""
    agent: str = ""
    """From the request's `X-Moot-Agent` header. No other request header is kept."""
    status: int = 0
    """0 where no answer came."""
    headers: dict[str, str] = field(default_factory=dict)
    response: bytes = b""
    whole: bool = False
    """False where the connection broke."""
    abandoned: bool = False
    """The program had hung up before the answer began."""
    source: Literal["live", "recorded", "changed"] = "live"
    original: int | None = None
    """The number of the recorded exchange that it repeats."""
    began: float = 0
    ended: float = 0
    """Of a live exchange, in seconds into the run. Older stores lack both."""

    @property
    def succeeded(self) -> bool:
        return self.whole and 200 <= self.status < 300

    @property
    def unheard(self) -> bool:
        """Whether its late reply is no step. In an older store it is one, since steps keep their numbers."""
        return self.abandoned and self.ended > 0

    @property
    def provider_failed(self) -> bool:
        """Whether it failed for a cause that lies outside the request."""
        return not self.whole or self.status in (401, 402, 403, 404, 408, 429) or self.status >= 500


@dataclass(slots=True)
class ModelCall:
    """An exchange that asks a model for a reply, in the terms of Chat Completions."""

    exchange: Exchange
    protocol: Protocol
    body: Json
    """The request in its own protocol, with any items that it only points to."""
    messages: list[Json]
    tools: list[Json]
    response: Json | None = None
    reply: Json | None = None

    @property
    def model(self) -> str:
        return self.protocol.model(self.exchange.path, self.body)

    @property
    def system(self) -> str:
        """The system messages that open the conversation."""
        end = next((at for at, each in enumerate(self.messages) if each["role"] not in SYSTEM_ROLES), None)
        return "\n\n".join(text_of(message.get("content")) for message in self.messages[:end])

    @property
    def tool_names(self) -> list[str]:
        return sorted(str((tool.get("function") or tool.get("custom") or tool).get("name")) for tool in self.tools)

    @property
    def streamed(self) -> bool:
        return bool(self.body.get("stream")) or ":stream" in self.exchange.path


class CallReader:
    """Reads one run's exchanges, in order."""

    def __init__(self) -> None:
        self._server_items = ServerItems()

    def read(self, exchange: Exchange) -> ModelCall | None:
        with suppress(*MISSHAPEN):
            if protocol := protocol_for(exchange.method, exchange.path):
                body = json.loads(exchange.request)
                body = self._server_items.filled_in(body) if isinstance(protocol, Responses) else body
                call = ModelCall(exchange, protocol, body, *protocol.prompt(body))
                if all(isinstance(message["role"], str) for message in call.messages):
                    self.read_reply(call)
                    return call
        return None

    def read_reply(self, call: ModelCall) -> None:
        with suppress(*MISSHAPEN):
            if call.exchange.succeeded:
                response = call.protocol.decode(call.exchange.response)
                call.response, reply = response, call.protocol.message(response)
                call.reply = None if call.exchange.unheard else reply
                if isinstance(call.protocol, Responses):
                    self._server_items.add(call.body, response)
