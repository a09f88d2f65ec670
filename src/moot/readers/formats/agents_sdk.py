"""The traces of the OpenAI Agents SDK."""

from moot.readers.outcomes import outcome_in
from moot.readers.spans.runs import SpanFormat
from moot.readers.spans.span import Meaning, Span, nanoseconds
from moot.readers.values import Json, dig, first, mapping, text, word


def _spans_in(record: Json) -> list[Span] | None:
    own_id = word(record.get("id"))
    if record.get("object") == "trace" and "spans" not in record:
        session = word(record.get("group_id"))
        return [Span(own_id, own_id, session=session, passed=outcome_in(record), meaning=Meaning("ignored"))]
    if "span_data" not in record:
        return None
    data, error = mapping(record["span_data"]), mapping(record.get("error"))
    return [
        Span(
            word(record.get("trace_id")),
            own_id or word(record.get("span_id")),
            word(record.get("parent_id")),
            word(data.get("name")),
            nanoseconds(record.get("started_at")),
            nanoseconds(record.get("ended_at")),
            mapping(data.get("data")) | {"metadata": record.get("metadata"), "span_data": data},
            error=": ".join(filter(None, (text(error.get("message")), text(dig(error, "data", "error"))))),
            meaning=_meaning(data),
        )
    ]


def _meaning(data: Json) -> Meaning:
    name = word(data.get("name"))
    match data.get("type"):
        case "agent":
            return Meaning("agent", agent=name)
        case "generation" | "response":
            return Meaning("model", input=data.get("input"), output=first(data, "output", "response"))
        case "function":
            return Meaning("tool", tool=name, input=data.get("input"), output=data.get("output"))
        case "handoff":
            target = word(data.get("to_agent")).lower().replace(" ", "_")
            return Meaning("handoff", agent=word(data.get("from_agent")), tool=f"transfer_to_{target}")
        case "guardrail" if data.get("triggered"):
            return Meaning("tool", tool=name, output="The guardrail was triggered.")
    return Meaning("chain", agent=word(dig(data, "data", "agent_name")))


FORMAT = SpanFormat(
    "openai-agents",
    _spans_in,
    text_hint='The SDK exports no text for the Responses API: call set_default_openai_api("chat_completions"), '
    "and leave trace_include_sensitive_data on.",
    naming_hint="Export the agent spans too.",
)
