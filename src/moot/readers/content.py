"""One message, and the one normaliser of its content: null, a string, or parts in any provider's spelling."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from moot.readers.values import Json, decoded, first, mapping, sequence, text, word
from moot.trace import ToolCall, ToolResult

MessageRole = Literal["system", "user", "assistant", "tool"]

_CALLS = {
    "tool_use",
    "tool_call",
    "function_call",
    "server_tool_use",
    "server_tool_call",
    "mcp_tool_use",
    "builtin_tool_call",
}
_ARGUMENTS = ("arguments", "args", "input")
_CALL_IDS = ("tool_use_id", "toolUseId", "toolCallId", "tool_call_id", "call_id", "callId")
_RESULTS = ("tool_result", "tool_call_response", "tool_return", "tool_error", "function_result")
_THOUGHTS = {
    "thinking",
    "thought",
    "reasoning",
    "redacted_thinking",
    "reasoning_text",
    "text_reasoning",
    "summary_text",
}
_THOUGHTS |= {"redacted_reasoning", "reasoning_content"}
_MEDIA = ("image", "audio", "video", "file", "document", "blob", "uri", "inline_data", "inlineData")
_FAILURES = ("error", "failed", "denied", "retried")
_NEW_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])|-")
# Some servers leave out the opening tag, and a reply that was cut short lacks the closing one.
_THINK = re.compile(
    r"^[ \t]*<think>(.*?)(?:</think>\s*|\Z)|\A((?:(?!<think>).)*?)^</think>$\s*", re.DOTALL | re.MULTILINE
)


@dataclass(slots=True)
class LogMessage:
    role: MessageRole
    name: str = ""
    """The speaker. A tool's name is in its result."""
    text: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)
    to: str = ""
    error: bool = False
    id: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.reasoning or self.calls or self.results)

    @property
    def in_full(self) -> str:
        return "\n".join(filter(None, [self.text, *map(str, self.calls)]))

    def extend(self, rest: "LogMessage") -> None:
        """Joins on another piece of the same reply."""
        self.say(rest.text)
        self.think(rest.reasoning)
        self.results += rest.results
        for call in rest.calls:
            self.call(call)

    def say(self, words: str) -> None:
        self.text = "\n".join(filter(None, (self.text, words)))

    def think(self, words: str) -> None:
        if words not in self.reasoning:
            self.reasoning = "\n".join(filter(None, (self.reasoning, words)))

    def call(self, call: ToolCall) -> None:
        """LangChain records one call in up to three places."""
        if not call.id or all(call.id != known.id for known in self.calls):
            self.calls.append(call)

    def add(self, content: object) -> "LogMessage":
        if isinstance(content, list):
            said = []  # joined once, or many parts would take quadratic time
            for part in content:
                said.append(self.text)
                self.text = ""
                self.add(part)
            self.text = "\n".join(filter(None, [*said, self.text]))
        elif isinstance(content, dict):
            self._add_part(content)
        else:
            self.say(text(content))
        return self

    def _add_part(self, part: Json) -> None:
        kind = kind_of(part)
        if call := _call_in(part, kind):
            self.call(call)
        elif result := _result_in(part, kind):
            self.results.append(result)
        elif kind in _THOUGHTS or part.get("thought") is True or "reasoningContent" in part:
            self.think(_thought(part))
        elif (words := _words(part, kind)) is not None:
            self.say(words)
        elif medium := next((name for name in _MEDIA if name in kind or (len(part) == 1 and name in part)), None):
            self.say(f"[{medium}]")
        elif "cachePoint" not in part:
            self.say(text(part.get("json", part) or None))


def kind_of(part: Json) -> str:
    """In one spelling: `tool-call`, `toolCall` and `Some.Library.ToolCallContent` are all `tool_call`."""
    return _snake_case(word(first(part, "type", "part_kind", "$type"))[:100])


@lru_cache(maxsize=256)
def _snake_case(kind: str) -> str:
    return _NEW_WORD.sub("_", kind.rpartition(".")[2].removesuffix("Content")).lower()


def without_thoughts(words: str) -> tuple[str, str]:
    """What a model said, and what it thought between `<think>` tags."""
    if "think>" not in words:
        return words, ""
    thoughts = [(found[1] or found[2] or "").strip() for found in _THINK.finditer(words)]
    return (_THINK.sub("", words).strip() if thoughts else words), "\n".join(filter(None, thoughts))


def plain(content: object) -> str:
    """A tool's result as text. Parts are unwrapped, and other data stays JSON."""
    parts = sequence(content)
    is_parts = any(isinstance(part, dict) and ("type" in part or {"text", "json"} & part.keys()) for part in parts)
    if is_parts and not (message := LogMessage("tool").add(parts)).calls and not message.results:
        return message.text
    return text(content)


def tool_call(name: str, arguments: object, call_id: object = None) -> ToolCall:
    return ToolCall(name or "tool", decoded(arguments), word(call_id) or None)


def as_call(record: Json) -> ToolCall:
    function = mapping(first(record, "function", "custom")) or record
    name = first(function, "name", "function_name", "tool_name", "toolName", "function")
    call_id = first(record, "call_id", *_CALL_IDS, "id")
    given = (function[key] for key in _ARGUMENTS if key in function)
    return tool_call(word(name), first(function, *_ARGUMENTS) or next(given, None), call_id)


def function_response(response: object) -> ToolResult:
    """Gemini wants an object, so its clients wrap a tool's words in one, and report a failure under `error`."""
    fields = mapping(decoded(response))
    words = first(fields, "result", "output", "error") if len(fields) == 1 else None
    return ToolResult(words if isinstance(words, str) else plain(response), error=bool(fields.get("error")))


def _call_in(part: Json, kind: str) -> ToolCall | None:
    if kind in _CALLS or (not kind and "name" in part and "arguments" in part):
        return as_call(mapping(part.get(kind)) | part)
    if kind in ("", "function") and "id" in part and "arguments" in mapping(part.get("function")):
        return as_call(part)
    if not kind and part.keys() >= {"toolCallId", "toolName"} and part.keys().isdisjoint(("output", "result")):
        return as_call(part)
    if "tool.name" in part:  # any-agent
        return tool_call(word(part["tool.name"]), part.get("tool.args"))
    inner = mapping(first(part, "toolUse", "function_call", "functionCall"))
    return as_call(inner) if inner else None


def _result_in(part: Json, kind: str) -> ToolResult | None:
    if gemini := mapping(first(part, "function_response", "functionResponse")):
        answer = function_response(gemini.get("response"))
        return ToolResult(answer.text, word(gemini.get("name")), word(gemini.get("id")), answer.error)
    inner = mapping(part.get("toolResult"))
    is_retry = kind == "retry_prompt" and bool(part.get("tool_name"))  # how Pydantic AI reports a tool's failure
    is_bare = not kind and (part.keys() >= {"call_id", "content"} or part.keys() >= {"toolCallId", "toolName"})
    if not (inner or kind.endswith(_RESULTS) or is_retry or is_bare):
        return None
    inner = inner or part
    given = first(inner, "content", "response", "result", "output", "server_tool_call_response", "error", "exception")
    marks = [first(inner, "status", "outcome"), kind.removeprefix("tool_")]
    if mapping(given).keys() == {"type", "value"}:  # Vercel's typed output, such as `json` or `error-text`
        marks.append(word(given["type"]).partition("-")[0])
        given = given["value"]
    failed = is_retry or first(inner, "is_error", "isError") is True or bool(inner.get("exception"))
    return ToolResult(
        plain(given),
        word(first(inner, "name", "tool_name", "toolName")),
        word(first(inner, *_CALL_IDS, "id")),
        failed or any(mark in _FAILURES for mark in marks),
    )


def _words(part: Json, kind: str) -> str | None:
    """None where the part is data that only happens to have a field named `text`."""
    if kind.endswith(("text", "refusal", "prompt")) and (
        len(part) == 1 or part.keys() & {"text", "content", "refusal"}
    ):
        words = first(part, "text", "content", "refusal")
        return text(mapping(words).get("value", mapping(words).get("text", words)))
    alone = not kind and sum(value is not None for value in part.values()) <= 2
    return part["text"] if alone and isinstance(part.get("text"), str) else None


def _thought(part: Json) -> str:
    if part.get("redacted") is True:
        return word(part.get("summary"))
    inner = first(part, "thinking", "reasoning", "text", "content", "summary", "reasoningContent", "reasoningText")
    if isinstance(inner, list):
        return "\n".join(_thought(item) if isinstance(item, dict) else text(item) for item in inner)
    return _thought(inner) if isinstance(inner, dict) else text(inner)
