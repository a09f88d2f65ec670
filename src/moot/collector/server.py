"""OTLP over HTTP, with the statuses that tell an exporter whether to send a batch again."""

import asyncio
import gzip
import io
import zlib
from typing import Any

from google.protobuf import json_format
from google.rpc import code_pb2, status_pb2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from moot.collector import otlp
from moot.collector.folder import TraceFolder
from moot.errors import InputError
from moot.monitor import monitor

LARGEST_BATCH = 64 << 20
_JSON, _PROTOBUF = "application/json", "application/x-protobuf"
_SIGNALS = {"/v1/traces": otlp.SPANS, "/v1/logs": otlp.LOG_RECORDS, "/v1/metrics": None}
_NO_SPAN = "Spans and log records need a trace id of 16 bytes and a span id of 8, or they belong to no run."
_CODES = {403: code_pb2.PERMISSION_DENIED, 404: code_pb2.NOT_FOUND, 503: code_pb2.UNAVAILABLE}
_TOO_LARGE = f"A batch may hold {LARGEST_BATCH >> 20} MB, unpacked. Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE."


def receiver(folder: TraceFolder) -> Starlette:
    # One batch is unpacked at a time, so that memory does not grow with the number of exporters.
    unpacking, told, tell = asyncio.Lock(), set[int](), monitor().complain

    def keep(body: bytes, request: Request, signal: otlp.Signal) -> Any:
        body = _unpacked(body, request.headers.get("content-encoding", "").lower())
        try:
            batch = otlp.decode(body, signal, is_json=_media_type(request) == _JSON)
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        try:
            folder.add(batch.by_trace)
        except OSError as error:
            raise HTTPException(503, f"{folder.path}: {error.strerror}.", {"Retry-After": "1"}) from None
        partial = {signal.rejected: batch.rejected, "error_message": _NO_SPAN}
        return signal.response(partial_success=partial if batch.rejected else None)

    async def export(request: Request) -> Response:
        if "origin" in request.headers:  # or any site that the user visits could write to the folder
            raise HTTPException(403, "Batches are not taken from web pages.")
        if _media_type(request) not in (_JSON, _PROTOBUF):
            raise HTTPException(415, f"Send {_PROTOBUF} or {_JSON}.")
        body = await _body(request)
        if not (signal := _SIGNALS[request.url.path]):
            return _answer(request, otlp.SPANS.response())  # every signal's success is the same empty message
        async with unpacking:
            return _answer(request, await run_in_threadpool(keep, body, request, signal))

    def refuse(request: Request, error: Any) -> Response:
        status = error.status_code
        reason = f"Send batches by POST to {', '.join(_SIGNALS)}." if status in (404, 405) else error.detail
        if request.method == "POST" and status not in told:  # exporters often fail in silence
            told.add(status)
            tell(f"A batch was refused with status {status}. {reason}")
        message = status_pb2.Status(code=_CODES.get(status, code_pb2.INVALID_ARGUMENT), message=reason)
        return _answer(request, message, status, error.headers)

    return Starlette(
        routes=[Route(path, export, methods=["POST"]) for path in _SIGNALS],
        exception_handlers={HTTPException: refuse, ClientDisconnect: lambda request, error: Response(status_code=400)},
    )


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _body(request: Request) -> bytes:
    """One that is too large is still read to its end, since a sender that is cut off would try again."""
    size = 0
    chunks = [chunk async for chunk in request.stream() if (size := size + len(chunk)) <= LARGEST_BATCH]
    if size > LARGEST_BATCH:
        raise HTTPException(413, _TOO_LARGE)
    return b"".join(chunks)


def _unpacked(body: bytes, encoding: str) -> bytes:
    try:
        if encoding == "gzip":
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(LARGEST_BATCH + 1)
        elif encoding == "deflate":
            body = (stream := zlib.decompressobj()).decompress(body, LARGEST_BATCH + 1)
            if not stream.eof and len(body) <= LARGEST_BATCH:
                raise EOFError
        elif encoding not in ("", "identity"):
            raise HTTPException(415, "Compress a batch with gzip or deflate, or not at all.")
    except (OSError, EOFError, zlib.error):
        raise HTTPException(400, f"The body is not whole {encoding} data.") from None
    if len(body) > LARGEST_BATCH:
        raise HTTPException(413, _TOO_LARGE)
    return body


def _answer(request: Request, message: Any, status: int = 200, headers: Any = None) -> Response:
    if _media_type(request) == _PROTOBUF:
        return Response(message.SerializeToString(), status, headers, _PROTOBUF)
    return Response(json_format.MessageToJson(message), status, headers, _JSON)
