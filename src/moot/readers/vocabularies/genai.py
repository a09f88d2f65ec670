"""OpenTelemetry's GenAI conventions: messages as attributes (v1.37 on) or as events, and Google ADK's extras."""

from typing import Any

from moot.readers.spans.span import Meaning, Span, SpanKind
from moot.readers.values import Json, decoded, first, mapping, mappings, word

_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "call_llm"), "model"),
    **dict.fromkeys(("create_agent", "embeddings"), "ignored"),
    "execute_tool": "tool",
    "retrieval": "tool",
    "invoke_agent": "agent",
    "invoke_workflow": "chain",
}
_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_ADK = "gcp.vertex.agent."


def meaning(span: Span) -> Meaning | None:
    said = span.attributes
    for event in span.events:
        if event.name == "gen_ai.client.inference.operation.details":
            said = event.attributes | said
    if not any(key.startswith(("gen_ai.", _ADK)) for key in (*said, *(event.name for event in span.events))):
        return None
    found = Meaning(
        _work(span, said),
        agent=word(said.get("gen_ai.agent.name")),
        instructions=said.get("gen_ai.system_instructions"),
        input=first(said, "gen_ai.input.messages"),
        output=first(said, "gen_ai.output.messages"),
        handed_to=word(said.get("gen_ai.handoff.to_agent")),
        vocabulary="genai",
    )
    if found.work == "agent" and not found.agent and span.name in ("", "invoke_agent"):
        found.agent = word(said.get("gen_ai.agent.id"))
    if found.work == "tool":
        _read_tool(found, span, said)
    else:
        found.input = found.input or _messages(span) or _filled(said.get(f"{_ADK}llm_request"))
        found.output = found.output or _choices(span) or _filled(said.get(f"{_ADK}llm_response"))
        found.output = found.output or said.get("gen_ai.output")
    return found


def _work(span: Span, said: Json) -> SpanKind:
    operation = word(said.get("gen_ai.operation.name"))
    if span.name == "execute_tool (merged)":  # ADK's summary of parallel calls, which have their own spans
        return "ignored"
    if work := _KINDS.get(operation) or _KINDS.get(span.name.partition(" ")[0]):
        return work
    if operation or "openinference.span.kind" in said or "traceloop.span.kind" in said:
        return ""
    if "gen_ai.tool.name" in said:
        return "tool"
    is_cycle = "event_loop.cycle_id" in said  # Strands repeats a turn's messages on the span around it
    has_reply = "gen_ai.output.messages" in said or any(event.name == "gen_ai.choice" for event in span.events)
    if "gen_ai.agent.name" in said and "gen_ai.request.model" not in said:
        return "agent"
    return "model" if (has_reply or _filled(said.get(f"{_ADK}llm_response"))) and not is_cycle else ""


def _read_tool(found: Meaning, span: Span, said: Json) -> None:
    events = {event.name: event.attributes for event in span.events}
    found.tool = word(said.get("gen_ai.tool.name")) or span.name.removeprefix("execute_tool ")
    found.call_id = word(said.get("gen_ai.tool.call.id"))
    arguments = first(said, "gen_ai.tool.call.arguments", "gen_ai.tool.args", f"{_ADK}tool_call_args", "tool_arguments")
    parts = (part for message in mappings(decoded(found.input)) for part in mappings(message.get("parts")))
    asked = next((part.get("arguments") for part in parts), None)
    found.input = arguments or events.get("gen_ai.tool.message", {}).get("content") or asked
    results = (
        said.get(key) for key in ("gen_ai.tool.call.result", "gen_ai.output", f"{_ADK}tool_response", "tool_response")
    )
    found.input = found.input or said.get("gen_ai.retrieval.query.text")
    retrieved = None if span.error else said.get("gen_ai.retrieval.documents")
    fallback = found.output or retrieved or events.get("gen_ai.choice", {}).get("message")
    found.output = next((result for result in results if result is not None), fallback)
    if any(key.startswith(_ADK) for key in said) and _filled(found.output):
        found.output = {"role": "tool", "parts": [{"function_response": {"response": found.output}}]}
    if said.get("gen_ai.tool.status") == "error":
        span.error = span.error or "error"


def _messages(span: Span) -> list[Json]:
    return [_message(event.attributes, _ROLES[event.name]) for event in span.events if event.name in _ROLES]


def _choices(span: Span) -> list[Json]:
    choices = [event.attributes for event in span.events if event.name == "gen_ai.choice"]
    if not choices:
        return []
    said = decoded(choices[0].get("message"))
    is_message = not mapping(said).keys().isdisjoint(("role", "content", "tool_calls"))
    return [_message(choices[0] | (said if is_message else {"content": choices[0].get("message")}), "assistant")]


def _message(body: Json, role: str) -> Json:
    blocks = mappings(decoded(body.get("content")))
    is_bedrock = any(block.keys() & {"text", "toolUse", "toolResult", "reasoningContent"} for block in blocks)
    return {
        "role": role,
        "content": blocks if is_bedrock else body.get("content"),
        "tool_calls": body.get("tool_calls"),
        "tool_call_id": body.get("id"),
    }


def _filled(value: Any) -> Any:
    """ADK writes `{}` where it records nothing."""
    return None if value == "{}" else value
