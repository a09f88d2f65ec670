"""What each protocol provides, and the pieces of Chat Completions that they all build."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple

Json = dict[str, Any]
_EVENT_END = re.compile(r"\r?\n\r?\n")
ATTACHMENT = re.compile(r"\[\w+ [0-9a-f]{8}\]")
"""What `text_of` puts for an image or a file."""
_DATA = re.compile(r"^data: ?(.*?)\r?$", re.MULTILINE)


class Tokens(NamedTuple):
    input: int
    """All of the prompt, cached or not."""
    output: int
    cached: int = 0
    written: int = 0


class Protocol(ABC):
    provider: ClassVar[str]
    """Whose price list applies."""
    routes: ClassVar[tuple[str, ...]]
    names_events: ClassVar[bool] = False
    last_event: ClassVar[str] = ""

    @abstractmethod
    def prompt(self, request: Json) -> tuple[list[Json], list[Json]]:
        """The request's messages and tools."""

    @abstractmethod
    def with_instruction(self, request: Json, text: str) -> Json:
        """The request with a paragraph added to its system prompt."""

    @abstractmethod
    def message(self, response: Json) -> Json:
        """The reply, with any reasoning under `reasoning`."""

    @abstractmethod
    def with_message(self, response: Json, message: Json) -> Json:
        """The response with other text and calls. Its reasoning stays, since providers want it back, signed."""

    @abstractmethod
    def tokens(self, response: Json) -> Tokens | None:
        """None where the server did not count."""

    @abstractmethod
    def assemble(self, events: list[Json]) -> Json:
        """The response that a stream adds up to."""

    @abstractmethod
    def events(self, response: Json) -> Iterable[Json]:
        """A stream that adds up to the response."""

    def model(self, path: str, request: Json) -> str:
        return str(request.get("model", ""))

    def max_tokens(self, request: Json) -> int | None:
        limits = (request.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens"))
        return next(filter(None, limits), None)

    def decode(self, body: bytes) -> Json:
        """A response, streamed or not."""
        text = body.decode(errors="replace").strip()
        if text.startswith(("{", "[")):
            return self.assemble(value) if isinstance(value := json.loads(text), list) else dict(value)
        return self.assemble(list(_events_in(text)))

    def encode(self, response: Json, like: bytes) -> bytes:
        """A response in the form that another body has, streamed or not."""
        if (opening := like.lstrip()[:1]) in (b"{", b"["):
            return json.dumps(response if opening == b"{" else list(self.events(response))).encode()
        named = "event: {type}\n" * self.names_events
        events = (f"{named.format_map(event)}data: {json.dumps(event)}\n\n" for event in self.events(response))
        return ("".join(events) + self.last_event).encode()


def _events_in(stream: str) -> Iterator[Json]:
    for event in _EVENT_END.split(stream):
        if (data := "\n".join(_DATA.findall(event))).startswith("{"):
            yield json.loads(data)


def text_of(content: Any) -> str:
    """A message's words. An image or a file stands as its kind and a hash, so that a change in it still shows."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(words := content.get("text", content.get("refusal")), str):
        return words
    digest = sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]
    return f"[{content.get('type') or next(iter(content), 'part')} {digest}]"


def tool_call(id_: str | None, name: str, arguments: Any) -> Json:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    return {"id": id_, "type": "function", "function": {"name": name, "arguments": text}}


def tool(name: str, description: str | None, parameters: Any) -> Json:
    return {"type": "function", "function": {"name": name, "description": description or "", "parameters": parameters}}


def assistant(text: str, calls: Iterable[Json] = (), reasoning: str = "") -> Json:
    extras = {"tool_calls": list(calls), "reasoning": reasoning}
    return {"role": "assistant", "content": text or None} | {name: value for name, value in extras.items() if value}


def calls_of(message: Json) -> list[tuple[str | None, str, Any]]:
    """Each call's id, tool and arguments. Arguments that are not JSON stay text."""
    calls = []
    for call in message.get("tool_calls") or ():
        function = call.get("function") or call.get("custom") or {}
        given = function.get("arguments", function.get("input"))
        try:
            arguments = json.loads(given or "{}") if isinstance(given, str | None) else given
        except (ValueError, RecursionError):
            arguments = given
        calls.append((call.get("id"), function.get("name", ""), arguments))
    return calls


def appended(content: Any, text: str, part: Json) -> Any:
    """A text, or a list of parts, with one more paragraph."""
    if isinstance(content, list):
        return [*content, part | {"text": text}]
    return f"{content}\n\n{text}" if content else text
