"""OpenTelemetry's containers: OTLP JSON (spans and log records), Tempo, Jaeger, and flat lists of spans."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from moot.readers.spans.runs import SpanFormat
from moot.readers.spans.span import Event, Meaning, Span, nanoseconds
from moot.readers.values import Json, decoded, dig, first, mapping, mappings, sequence, text, whole, word

_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")
_FAILED = (2, "2", "ERROR", "STATUS_CODE_ERROR", "Error", "error", "StatusCode.ERROR")
_OK = (1, "1", "OK", "STATUS_CODE_OK", "Ok", "StatusCode.OK")
_TRANSPORT_KINDS = ("INTERNAL", "CLIENT", "SERVER", "PRODUCER", "CONSUMER")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_DROPPED = ("droppedAttributesCount", "dropped_attributes_count", "droppedEventsCount", "dropped_events_count")


def _spans_in(record: Json) -> list[Span] | None:
    record = mapping(record.get("trace")) if "resourceSpans" in mapping(record.get("trace")) else record
    if record.keys() & {"resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs"}:
        return [*_otlp_spans(record), *_otlp_logs(record)]
    if "operationName" in record and "spanID" in record:
        return [_jaeger_span(record, {})]
    if "processes" in record and "spans" in record:
        return [_jaeger_span(span, mapping(record["processes"])) for span in mappings(record["spans"])]
    if not _span_id(record):
        return None
    if "body" in record and "name" not in record:
        return [_log_record(record)]
    return [_span(record, _attributes(dig(record, "resource", "attributes")))] if "name" in record else None


def _otlp_spans(envelope: Json) -> Iterator[Span]:
    for batch in mappings(first(envelope, "resourceSpans", "resource_spans", "batches")):
        resource = _attributes(dig(batch, "resource", "attributes"))
        for scope in mappings(first(batch, *_SCOPES)):
            yield from (
                _span(span, resource, word(dig(scope, "scope", "name"))) for span in mappings(scope.get("spans"))
            )


def _otlp_logs(envelope: Json) -> Iterator[Span]:
    for batch in mappings(first(envelope, "resourceLogs", "resource_logs")):
        for scope in mappings(first(batch, "scopeLogs", "scope_logs")):
            yield from map(_log_record, mappings(first(scope, "logRecords", "log_records")))


def _log_record(record: Json) -> Span:
    """A piece of the span that it belongs to."""
    attributes = _attributes(record.get("attributes"))
    name = word(first(record, "eventName", "event_name") or attributes.get("event.name"))
    time = first(record, "timeUnixNano", "observedTimeUnixNano", "time_unix_nano", "timestamp", "observed_timestamp")
    event = Event(nanoseconds(time), name, attributes | mapping(decoded(_value(record.get("body")))))
    return Span(_trace_id(record), _span_id(record), events=[event])


def _span(record: Json, resource: Json, scope: str = "") -> Span:
    attributes = resource | _attributes(record.get("attributes"))
    attributes |= {
        key.removeprefix("attributes."): v for key, v in record.items() if v and key.startswith("attributes.")
    }
    if (kind := word(record.get("span_kind"))) and not kind.upper().endswith(_TRANSPORT_KINDS):
        attributes.setdefault("openinference.span.kind", kind)
    status = mapping(record.get("status"))
    code = first(status, "code", "status_code") or first(record, "status_code", "status")
    reason = text(first(status, "message", "description") or record.get("status_message")) or "error"
    parent = first(record, "parentSpanId", "parent_span_id", "parent_id", "parentId")
    return Span(
        _trace_id(record),
        _span_id(record),
        _id(parent or dig(record, "parent", "span_id") or dig(record, "parentSpanContext", "spanId")),
        word(record.get("name")),
        nanoseconds(first(record, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")),
        nanoseconds(first(record, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")),
        attributes,
        [_event(event) for event in mappings(decoded(record.get("events")))],
        error=reason if code in _FAILED else "",
        is_ok=code in _OK,
        scope=scope,
        meaning=Meaning(has_gaps=any(whole(record.get(key)) for key in _DROPPED)),
    )


def _event(record: Json) -> Event:
    time = nanoseconds(first(record, "timeUnixNano", "time_unix_nano", "timestamp"))
    return Event(time, word(record.get("name")), _attributes(record.get("attributes")))


def _jaeger_span(record: Json, processes: Json) -> Span:
    process = mapping(processes.get(word(record.get("processID"))) or record.get("process"))
    tags = (
        {"service.name": process.get("serviceName")}
        | _attributes(process.get("tags"))
        | _attributes(record.get("tags"))
    )
    references = sorted(
        mappings(record.get("references")), key=lambda reference: reference.get("refType") != "CHILD_OF"
    )
    logs = [(log, _attributes(log.get("fields"))) for log in mappings(record.get("logs"))]
    start = (whole(record.get("startTime")) or 0) * 1000
    failed = tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR"
    return Span(
        _id(record.get("traceID")),
        _id(record.get("spanID")),
        _id(references[0].get("spanID") if references else record.get("parentSpanID")),
        word(record.get("operationName")),
        start,
        start + (whole(record.get("duration")) or 0) * 1000,
        tags,
        [Event(nanoseconds(log.get("timestamp")), word(fields.get("event")), fields) for log, fields in logs],
        error=text(tags.get("otel.status_description") or "error") if failed else "",
        scope=word(first(tags, "otel.scope.name", "otel.library.name")),
        meaning=Meaning(has_gaps=bool(whole(tags.get("otel.dropped_attributes_count")))),
    )


def _trace_id(record: Json) -> str:
    return _id(first(record, "traceId", "trace_id", "context.trace_id") or dig(record, "context", "trace_id"), 32)


def _span_id(record: Json) -> str:
    return _id(first(record, "spanId", "span_id", "context.span_id") or dig(record, "context", "span_id"))


def _id(value: object, digits: int = 16) -> str:
    """In hexadecimal, as tracing tools show it."""
    found = f"{value:0{digits}x}" if type(value) is int else word(value).removeprefix("0x")
    if _BASE64_ID.fullmatch(found):
        found = base64.b64decode(found).hex()
    return found if found.strip("0") else ""


def _attributes(value: object) -> Json:
    if isinstance(value, list):
        return {word(pair.get("key")): _value(pair.get("value")) for pair in mappings(value)}
    return _flattened(mapping(decoded(value)))


def _flattened(attributes: Json, prefix: str = "") -> Json:
    """Phoenix nests attributes by their dots."""
    flat: Json = {}
    for key, value in attributes.items():
        is_group = isinstance(value, dict) and "." not in key and key not in ("metadata", "value", "message", "content")
        flat |= _flattened(value, f"{prefix}{key}.") if is_group else {prefix + key: value}
    return flat


def _value(typed: Any) -> Any:
    if not isinstance(typed, dict) or len(typed) != 1:
        return typed or None if isinstance(typed, dict) else typed
    ((kind, value),) = typed.items()
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in sequence(dig(value, "values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(sequence(dig(value, "values")))
    if kind in ("intValue", "int_value") and (number := whole(value)) is not None:
        return number
    return value if kind.endswith(("Value", "_value")) else typed


FORMAT = SpanFormat(
    "opentelemetry",
    _spans_in,
    text_hint="Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true (SPAN_ONLY in newer instrumentations) and "
    "export log records too, or set OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental. "
    "With OpenInference, unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS; "
    "with OpenLLMetry, set TRACELOOP_TRACE_CONTENT=true.",
    naming_hint="Set gen_ai.agent.name, or OpenInference's agent.name, on each agent's span.",
)
