"""Finds the messages in a span's input or output, whichever library's request or response it holds."""

from dataclasses import replace
from typing import Any

from moot.readers.content import LogMessage, MessageRole, plain
from moot.readers.messages import message_of
from moot.readers.values import Json, decoded, dig, first, mapping, mappings, sequence, text
from moot.trace import ToolResult

_ALTERNATIVES = ("choices", "candidates", "generations")
_HOLDERS = ("messages", "message", "update", "contents", "output", "outputs", "input", "inputs", "kwargs")
_TEXTS = ("content", "text", "prompt", "prompts", "completion", "question", "query", "task", "answer", "result", "raw")
_REDACTED = "__REDACTED__"


def messages_in(payload: Any, role: MessageRole, *, depth: int = 0) -> list[LogMessage]:
    """Bare text and data are taken as said in the given role."""
    value = decoded(payload) if depth < 8 else text(payload)
    if value in (None, "", _REDACTED, [], {}):
        return []
    if message := message_of(value):
        return [] if _is_noise(mapping(value)) else [_unpacked(message)]
    if isinstance(value, list) and not all(map(_is_part, value)):
        if len(value) == 2 and value[0] in ("system", "user", "human", "assistant", "ai"):
            return messages_in({"role": value[0], "content": value[1]}, role)
        return [message for item in value for message in messages_in(item, role, depth=depth + 1)]
    if isinstance(value, dict) and not _is_part(value) and (inner := _inside(value)) is not None:
        rules = first(value, "system", "instructions") or dig(value, "config", "system_instruction")
        opening = instructions_in(rules) if role == "user" else []
        return opening + messages_in(inner, role, depth=depth + 1)
    # A model that answers in JSON keeps its own spelling, which is how the next call's history will show it.
    is_data = isinstance(value, dict | list) and not all(map(_is_part, sequence(value) or [value]))
    return [LogMessage(role).add(payload if is_data and isinstance(payload, str) else value)]


def instructions_in(payload: Any) -> list[LogMessage]:
    return [replace(message, role="system") for message in messages_in(payload, "system")]


def reply_in(payload: Any) -> list[LogMessage]:
    """A model's output. The Responses API splits one reply into items, which are joined again."""
    replies: list[LogMessage] = []
    for message in messages_in(payload, "assistant"):
        if replies and message.name in ("", replies[-1].name):
            replies[-1].extend(message)
        elif not message.is_empty:
            replies.append(replace(message, role="assistant"))
    return replies


def result_in(payload: Any) -> ToolResult | None:
    """A tool's output, which LangChain wraps in a message, and that sometimes in a command."""
    if payload is None or payload == _REDACTED:
        return None
    value = decoded(payload)
    if isinstance(value, dict) and len(value.keys() - {"kwargs"}) == 1:
        value = first(value, "output", "documents") or value
    wrapped = sequence(dig(value, "update", "messages")) or sequence(value) or [value]
    if (message := message_of(wrapped[-1])) and message.results:
        return message.results[0]
    return ToolResult(plain(value))


def _inside(record: Json) -> Any:
    if calls := mappings(decoded(record.get("toolCalls"))):
        return {"role": "assistant", "content": first(record, *_TEXTS), "tool_calls": calls}
    if alternatives := sequence(first(record, *_ALTERNATIVES)):
        return (sequence(alternatives[0]) or alternatives)[0]
    if (inner := first(record, *_HOLDERS)) is not None:
        return inner
    return first(record, *_TEXTS)


def _is_part(value: object) -> bool:
    part = mapping(value)
    if message_of(part) or part.keys() & {"message", "generations", "choices"}:
        return False
    return (
        "type" in part
        or "tool.name" in part
        or part.keys() >= {"toolCallId", "toolName"}
        or ("id" in part and "arguments" in mapping(part.get("function")))
        or (len(part) == 1 and not part.keys().isdisjoint(("text", "toolUse", "toolResult")))
    )


def _is_noise(record: Json) -> bool:
    """Langfuse lists the tools on offer among the messages, and smolagents restates each call."""
    if record.get("role") == "tool-call":
        return True
    content = mapping(record.get("content"))
    is_definition = content.get("type") == "function" or "input_schema" in content
    return record.get("role") == "tool" and is_definition and "tool_call_id" not in record


def _unpacked(message: LogMessage) -> LogMessage:
    if message.role == "assistant" and (calls := _calls_in(decoded(message.text))):
        message.text = ""
        message.extend(calls)
    return replace(message, text="") if message.text == _REDACTED else message


def _calls_in(value: object) -> LogMessage | None:
    """Some tracers write a reply's calls where its words belong. The ids show that a provider parsed them as calls."""
    if not isinstance(value, dict | list):
        return None
    message = LogMessage("assistant").add(value)
    return message if message.calls and all(call.id for call in message.calls) else None
