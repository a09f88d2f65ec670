"""A provider on loopback. It speaks OpenAI's two protocols, Anthropic's and Gemini's."""

import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def prompt(self):
        """The text of a chat request's messages."""
        return "\n\n".join(message["content"] for message in self.body["messages"])


@dataclass
class Raw:
    """An answer exactly as given."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


CUT = object()
"""Closes the connection with no answer."""
HANG = object()
"""Never answers."""


def chat(content, finish="stop", usage=True, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    counts = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 110}
    return Raw(200, body | ({"usage": counts} if usage else {}))


def error(status, /, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def in_protocol(path, answer):
    if isinstance(answer, Raw):
        return answer
    text = answer if isinstance(answer, str) else json.dumps(answer)
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    if path.endswith("/responses"):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output = [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}]
        body = {"id": "1", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
        return Raw(200, body | {"output": output, "usage": usage | {"total_tokens": 110}})
    if "/messages" in path:
        body = {"id": "1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
        return Raw(200, body | {"content": [{"type": "text", "text": text}], "usage": usage})
    if "generateContent" in path:
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}
        counts = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        return Raw(200, {"candidates": [candidate], "usageMetadata": counts, "modelVersion": "m"})
    return chat(text)


class Server(ThreadingHTTPServer):
    """Answers from `queue` while it lasts, then from `respond(received)`.

    An answer is the model's text, a dict for it to say as JSON, a `Raw`, `CUT` or `HANG`.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.received = []
        self.queue = deque()
        self.respond = lambda received: "{}"
        self.closing = threading.Event()
        self.batches = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose here, so a broken connection is no news."""

    def answer(self, received):
        self.received.append(received)
        with suppress(IndexError):
            return self.queue.popleft()
        return self.respond(received)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.server.batches and re.match("/v1/(files|batches|.*messages/batches)", self.path):
            answer = self.server.batches.serve(self.command, self.path, data)
        else:
            answer = self.server.answer(Received(self.path, headers, json.loads(data), time.monotonic()))
        if answer is HANG:
            self.server.closing.wait(60)
        if answer is CUT or answer is HANG:
            self.close_connection = True
            return
        answer = in_protocol(self.path, answer)
        data = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_DELETE = do_POST  # noqa: N815

    def log_message(self, *_):
        pass
