"""OTLP's messages: decodes a batch, splits it by trace, and writes each part as OTLP JSON with no key in it."""

import base64
import json
import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces

from moot.errors import InputError
from moot.masking import masked
from moot.safety import well_formed

Json = dict[str, Any]
_IDS = {"traceId": 32, "spanId": 16, "parentSpanId": 16, "trace_id": 32, "span_id": 16, "parent_span_id": 16}
_SHORT = 256


@dataclass(frozen=True)
class Signal:
    """Spans or log records. Both come grouped by resource and then by scope, under names of their own."""

    request: Any
    response: Any
    levels: tuple[str, str, str]
    rejected: str
    """The field of the response that counts what was not kept."""


SPANS = Signal(
    traces.ExportTraceServiceRequest,
    traces.ExportTraceServiceResponse,
    ("resourceSpans", "scopeSpans", "spans"),
    "rejected_spans",
)
LOG_RECORDS = Signal(
    logs.ExportLogsServiceRequest,
    logs.ExportLogsServiceResponse,
    ("resourceLogs", "scopeLogs", "logRecords"),
    "rejected_log_records",
)


@dataclass
class Batch:
    by_trace: dict[str, Json] = field(default_factory=dict)
    """For each trace id, a request that holds only that trace."""
    rejected: int = 0
    """Items that name no span of a trace, and so belong to no run."""


def decode(body: bytes, signal: Signal, *, is_json: bool) -> Batch:
    request = signal.request()
    try:
        if not is_json:
            request.ParseFromString(body)
        elif isinstance(fields := json.loads(body or b"{}", object_hook=_as_protobuf_json), dict):
            json_format.ParseDict(fields, request, ignore_unknown_fields=True)
        else:
            raise ValueError("it is no object")
    except (DecodeError, json_format.ParseError, ValueError, TypeError, RecursionError) as error:
        form = "JSON" if is_json else "protobuf"
        raise InputError(f"The body is no {request.DESCRIPTOR.name} in {form}: {masked(str(error))[:300]}") from None
    return _split(_written(request), signal)


def _as_protobuf_json(fields: Json) -> Json:
    """OTLP writes ids in hexadecimal, where protobuf's own JSON has base64."""
    for name in fields.keys() & _IDS.keys():
        if isinstance(id_ := fields[name], str) and len(id_) == _IDS[name]:
            fields[name] = base64.b64encode(bytes.fromhex(id_)).decode()
    if isinstance(text := fields.get("stringValue"), str):
        fields["stringValue"] = well_formed(text)  # an SDK that cuts long text may cut an emoji in half
    return fields


def _split(request: Json, signal: Signal) -> Batch:
    resources, scopes, items = signal.levels
    batch = Batch()
    for resource in request.get(resources, ()):
        scopes_of = defaultdict[str, list[Json]](list)
        for scope in resource.get(scopes, ()):
            items_of = defaultdict[str, list[Json]](list)
            for item in scope.get(items, ()):
                if _has_id(item, "traceId") and _has_id(item, "spanId"):
                    items_of[item["traceId"]].append(item)
                else:
                    batch.rejected += 1
            for trace, own in items_of.items():
                scopes_of[trace].append(scope | {items: own})
        for trace, own in scopes_of.items():
            batch.by_trace.setdefault(trace, {resources: []})[resources].append(resource | {scopes: own})
    return batch


def _has_id(item: Json, name: str) -> bool:
    return len(id_ := item.get(name, "")) == _IDS[name] and bool(id_.strip("0"))


def _written(message: Any, name: str = "") -> Json:
    """A message as OTLP JSON, masked. `name` is the attribute that it is the value of, which may mark it as secret."""
    fields: Json = {}
    for about, value in message.ListFields():
        key = about.json_name
        if key == "key":
            name = value
        if about.message_type is None:
            fields[key] = value.hex() if key in _IDS else _scalar(value, key, name)
        elif hasattr(value, "ListFields"):
            fields[key] = _written(value, name)
        else:
            fields[key] = [_written(each, name) for each in value]
    return fields


def _scalar(value: Any, key: str, name: str) -> Any:
    if isinstance(value, str):
        return (_masked_short if len(value) < _SHORT else _masked_text)(value, "" if key == "key" else name[-_SHORT:])
    if isinstance(value, bytes):
        return base64.b64encode(_masked_text(value.decode("latin-1"), name).encode("latin-1")).decode()
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if key == "intValue":
        return _masked_short(str(value), name[-_SHORT:])
    if isinstance(value, int):
        return str(value) if key.endswith("UnixNano") else value
    return [_scalar(each, key, name) for each in value]


def _masked_text(text: str, name: str) -> str:
    (safe,) = masked({name: text}).values()
    if safe != text and _is_json(text) and not _is_json(safe):  # a number was masked, and readers need the JSON whole
        return json.dumps(masked(json.loads(text)))
    return safe


# Names, roles and models come again in every span.
_masked_short = lru_cache(maxsize=4096)(_masked_text)


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict | list)
    return False
