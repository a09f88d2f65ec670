"""Langfuse: a trace downloaded from its pages, or observations from its API, tables and blob exports."""

from moot.readers.outcomes import outcome_of_scores
from moot.readers.spans.runs import SpanFormat
from moot.readers.spans.span import Meaning, Span, SpanKind, nanoseconds
from moot.readers.values import Json, decoded, dig, first, mapping, mappings, text, word

_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("SPAN", "CHAIN"), "chain"),
    **dict.fromkeys(("TOOL", "RETRIEVER"), "tool"),
    **dict.fromkeys(("EVENT", "EVALUATOR", "EMBEDDING", "GUARDRAIL"), "ignored"),
    "GENERATION": "model",
    "AGENT": "agent",
}


def _spans_in(record: Json) -> list[Span] | None:
    if word(record.get("type")) in _KINDS and first(record, "traceId", "trace_id"):
        return [_observation(record, {})]
    trace = mapping(record.get("trace")) or record
    is_trace_row = "timestamp" in trace and "id" in trace and first(trace, "projectId", "project_id")
    if not (is_trace_row or "observations" in record or "observations" in trace):
        return None
    observations = mappings(record.get("observations")) or mappings(trace.get("observations"))
    if not is_trace_row and not any(word(observation.get("type")) in _KINDS for observation in observations):
        return None
    trace_id = word(first(trace, "traceId", "trace_id", "id"))
    scores = [*mappings(trace.get("scores")), *mappings(record.get("scores")), trace]
    whole_trace = Span(
        trace_id,
        f"trace {trace_id}",
        start=nanoseconds(trace.get("timestamp")),
        session=word(first(trace, "sessionId", "session_id")),
        passed=outcome_of_scores({word(score.get("name")): _value(score) for score in scores}),
        meaning=Meaning("ignored"),
    )
    return [whole_trace, *(_observation(observation, trace) for observation in observations)]


def _value(score: Json) -> object:
    return score.get("value") == 1 if score.get("dataType") == "BOOLEAN" else score.get("value")


def _observation(record: Json, trace: Json) -> Span:
    metadata = mapping(decoded(record.get("metadata")))
    given, made = (None if record.get(key) in ("", "null") else record.get(key) for key in ("input", "output"))
    work = _KINDS.get(word(record.get("type")), "")
    if work == "chain" and mapping(decoded(made)).get("type") == "tool":  # older SDKs have no type for a tool
        work = "tool"
    attributes = mapping(decoded(metadata.get("resourceAttributes"))) | mapping(decoded(metadata.get("attributes")))
    attributes |= {key: value for key, value in metadata.items() if "." in key}
    says_more = attributes.keys() & {
        "gen_ai.operation.name",
        "openinference.span.kind",
        "gen_ai.tool.name",
        "ai.operationId",
    }
    return Span(
        word(first(record, "traceId", "trace_id") or trace.get("id")),
        word(record.get("id")),
        word(first(record, "parentObservationId", "parent_observation_id")),
        word(record.get("name")),
        nanoseconds(first(record, "startTime", "start_time")),
        nanoseconds(first(record, "endTime", "end_time")),
        attributes | {"metadata": metadata, "name": record.get("name")},
        error=text(first(record, "statusMessage", "status_message") or "error") * (record.get("level") == "ERROR"),
        scope=word(dig(decoded(metadata.get("scope")), "name")),
        session=word(first(record, "sessionId", "session_id")),
        meaning=Meaning("" if work == "chain" and says_more else work, input=given, output=made),
    )


FORMAT = SpanFormat(
    "langfuse",
    _spans_in,
    text_hint="A download from the trace's page can omit input and output: fetch "
    "GET /api/public/v2/observations?traceId=ID&fields=core,basic,io,metadata instead.",
    naming_hint='Wrap each agent in an observation with as_type="agent", or name your LangGraph agents.',
)
