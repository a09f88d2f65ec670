"""Recognises one message, in the spelling of OpenAI, Anthropic, Gemini, LangChain, AutoGen or OpenTelemetry."""

import re

from moot.readers.content import LogMessage, MessageRole, as_call, plain, tool_call
from moot.readers.values import Json, decoded, dig, first, mapping, mappings, sequence, text, word
from moot.trace import ToolResult

ROLES: dict[str, MessageRole] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "gpt", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function", "tool-response", "ipython", "observation"), "tool"),
}
SPEAKER_KEYS = ("agent", "agent_name", "speaker", "name", "sender", "author", "author_name", "authorName")
_BODY_KEYS = frozenset(
    ("content", "contents", "parts", "text", "tool_calls", "function_call", "refusal", "tool_responses")
)
_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "chat")
_LANGCHAIN_CLASS = re.compile(r"(Human|AI|System|Tool|Function|Chat)Message(?:Chunk)?")
_ANNOTATED = re.compile(r"(?P<name>[^()]+) \((?:(?:->|→) ?(?P<to>[^()]+)|[^()]*)\)")


def message_of(value: object) -> LogMessage | None:
    """None where the value is no message."""
    if not isinstance(value, dict):
        return None
    return _langchain(value) or _chat(value) or _autogen(value) or _response_item(value)


def is_autogen(record: Json) -> bool:
    if "role" in record or "additional_kwargs" in record:
        return False
    return word(record.get("type")).endswith(("Message", "Event", "]")) or record.keys() >= {"source", "models_usage"}


def speaker_in(role: str) -> tuple[str, str]:
    """The agent and its addressee, in a role such as `Orchestrator (-> WebSurfer)` or `Orchestrator (thought)`."""
    found = _ANNOTATED.fullmatch(role)
    return (found["name"].strip(), (found["to"] or "").strip()) if found else (role, "")


def _chat(record: Json, role: str = "") -> LogMessage | None:
    role = role or word(record.get("role")) or word(dig(record, "role", "value")) or _implied_role(record)
    if not role or (_BODY_KEYS.isdisjoint(record) and (role not in ROLES or "message" in record)):
        return None
    message = LogMessage(ROLES.get(role.lower(), "assistant"), id=word(record.get("id")))
    message.name = next(filter(None, (word(record.get(key)) for key in SPEAKER_KEYS)), "")
    if not message.name and role not in ("user", "assistant", "system", "tool", "function", "model", "ai"):
        message.name, message.to = speaker_in(role)
    message.to = message.to or word(first(record, "to", "recipient", "receiver"))
    content = first(record, "content", "contents", "parts", "text", "refusal")
    if message.role == "tool":
        return _tool_message(message, record, content)
    if role.lower() not in ROLES and record.get("tool_call_id") and not record.get("tool_calls"):
        return _tool_message(LogMessage("tool", id=message.id), {"name": role} | record, content)
    message.add(content)
    extra = mapping(record.get("additional_kwargs"))
    for holder in (record, extra):
        message.think(plain(first(holder, "reasoning_content", "reasoning")))
        calls = [*mappings(decoded(holder.get("tool_calls"))), *mappings(holder.get("invalid_tool_calls"))]
        for call in calls or ([] if message.calls else mappings([holder.get("function_call") or None])):
            message.call(as_call(call))
    return message


def _implied_role(record: Json) -> str:
    if record.get("tool_calls") or record.get("function_call"):
        return "assistant"
    return "tool" if record.get("tool_call_id") and "content" in record else ""


def _tool_message(message: LogMessage, record: Json, content: object) -> LogMessage:
    tool = word(first(record, "name", "tool_name", "function"))
    message.name = ""
    if responses := mappings(record.get("tool_responses")):  # AG2, whose `name` is the agent that ran the tools
        message.results = [ToolResult(plain(r.get("content")), "", word(r.get("tool_call_id"))) for r in responses]
        return message
    message.results = LogMessage("tool").add(content).results
    if not message.results:
        failed = record.get("status") == "error" or record.get("is_error") is True or bool(record.get("error"))
        words = plain(content) or text(dig(record, "error", "message"))
        call_id = first(record, "tool_call_id", "toolCallId") or next(iter(sequence(record.get("tool_call_ids"))), None)
        message.results = [ToolResult(words, tool, word(call_id), failed)]
    return message


def _langchain(record: Json) -> LogMessage | None:
    kind, fields = word(record.get("type")), mapping(record.get("data")) or record
    if kind == "constructor":
        kind, fields = word((sequence(record.get("id")) or [""])[-1]), mapping(record.get("kwargs"))
    if named := _LANGCHAIN_CLASS.fullmatch(kind):
        kind = named[1]
    kind = kind.lower()
    if kind not in _LANGCHAIN_TYPES or "content" not in fields:
        return None
    if fields is not record and "agent" in record:
        fields = fields | {"agent": record["agent"]}
    return _chat(fields, word(fields.get("role")) or {"human": "user", "chat": "ai"}.get(kind, kind))


def _autogen(record: Json) -> LogMessage | None:
    kind, source = word(record.get("type")), word(record.get("source"))
    if not is_autogen(record):
        return None
    role: MessageRole = "system" if kind == "SystemMessage" else "user" if source.lower() == "user" else "assistant"
    message = LogMessage(role, source, to=word(record.get("target")), id=word(record.get("id")))
    message.think(text(record.get("thought")))
    if kind == "ThoughtEvent":
        message.think(text(record.get("content")))
    elif kind == "CodeExecutionEvent":
        result = mapping(record.get("result"))
        message.results = [ToolResult(text(result.get("output")), "code_executor", "", bool(result.get("exit_code")))]
    elif kind == "StructuredMessage" or kind.startswith("StructuredMessage["):
        message.say(text(record.get("content")))
    else:
        for part in sequence(content := record.get("content")) or [content]:
            message.add("[image]" if mapping(part).keys() == {"data"} else part)
    return message


def _response_item(record: Json) -> LogMessage | None:
    """An item of OpenAI's Responses API, other than a plain message."""
    kind, item_id = word(record.get("type")), word(record.get("id"))
    if kind.endswith("_call_output"):
        result = ToolResult(plain(record.get("output")), "", word(record.get("call_id")))
        return LogMessage("tool", results=[result], id=item_id or result.call_id or "")
    if kind.endswith("_call") and ("call_id" in record or "status" in record):
        arguments = first(record, "arguments", "action", "input", "queries", "code")
        call = tool_call(word(record.get("name")) or kind.removesuffix("_call"), arguments, record.get("call_id"))
        return LogMessage("assistant", calls=[call], id=call.id or item_id)
    if kind == "reasoning" and "summary" in record:
        return LogMessage("assistant", id=item_id).add(record)
    return None
