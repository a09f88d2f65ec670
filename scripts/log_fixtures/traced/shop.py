"""One scripted run, for each framework to trace with its usual instrumentation.

The desk asks pricing, which makes two calls at once. One fails, so it calls again and answers.
Write a framework's log again with: uv run --script scripts/log_fixtures/traced/with_NAME.py [FOLDER]
With OTEL_EXPORTER_OTLP_ENDPOINT set, the spans also go there through OpenTelemetry's own exporter.
"""

import atexit
import gzip
import json
import os
import re
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

QUESTION = "How much do 3 widgets cost?"
DESK, PRICING = "You answer customers.", "You look up prices."
FOLDER = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[3] / "tests" / "readers" / "traced"
# By the first tool on offer, and then by how many results the model has seen.
REPLIES = {
    "ask_pricing": {0: [("ask_pricing", {"question": "Quote 3 widgets."})], 1: "3 widgets cost 30 EUR."},
    "price": {
        0: [("price", {"item": "widgets"}), ("stock", {"item": "widget"})],
        2: [("price", {"item": "widget"})],
        3: "They are 10 EUR each.",
    },
}


def price(item: str) -> str:
    """Look up an item's price."""
    if item != "widget":
        raise ValueError(f"no such item: {item}")
    return "10 EUR"


def stock(item: str) -> str:
    """Count an item's stock."""
    return "7 in stock"


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        script = REPLIES[min(tool["function"]["name"] for tool in request["tools"])]
        reply = script[sum(message["role"] == "tool" for message in request["messages"])]
        message, finish = {"role": "assistant", "content": reply}, "stop"
        if isinstance(reply, list):
            functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply]
            calls = [
                {"index": index, "id": f"call_{uuid.uuid4().hex[:8]}", "type": "function", "function": function}
                for index, function in enumerate(functions)
            ]
            message, finish = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
        streams = request.get("stream")
        body = {
            "id": f"reply_{uuid.uuid4().hex[:8]}",
            "object": "chat.completion.chunk" if streams else "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [{"index": 0, "finish_reason": finish, "delta" if streams else "message": message}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {json.dumps(body)}\n\ndata: [DONE]\n\n" if streams else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


def save(name: str, records: list) -> None:
    """As compressed JSON Lines, less the paths and the port of the machine that wrote it."""
    lines = "".join(json.dumps(record, default=str) + "\n" for record in records)
    for path in (sys.prefix, sys.base_prefix, str(Path(__file__).parent)):
        lines = lines.replace(path, "")
    lines = re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1", lines)
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))


def traced(name: str) -> TracerProvider:
    """Sets the global provider, whose spans are saved under the name at exit."""
    provider, kept = TracerProvider(resource=Resource({"service.name": name})), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(kept))
    if "OTEL_EXPORTER_OTLP_ENDPOINT" in os.environ:
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), max_export_batch_size=4))
    trace.set_tracer_provider(provider)
    atexit.register(lambda: save(f"{name}.spans", [json.loads(span.to_json()) for span in kept.get_finished_spans()]))
    return provider


server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
URL = f"http://127.0.0.1:{server.server_port}/v1"
os.environ.update(
    OPENAI_API_KEY="none",
    OPENAI_API_BASE=URL,
    OPENAI_BASE_URL=URL,
    AGENT_FRAMEWORK_USER_AGENT_DISABLED="true",
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    LANGSMITH_TRACING="false",
    LITELLM_LOCAL_MODEL_COST_MAP="true",
)
