"""Stand-ins for models. The desk's model has one fault: as `orders`, it leaves out how the customer wants paying."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from unittest.mock import patch

from moot.recording.protocols import Json
from moot.recording.protocols.base import assistant, calls_of, tool_call


def reply_to(request: Json) -> Json:
    system, task, *rest = (message.get("content") or "" for message in request["messages"])
    turn = len(rest) // 2
    pay_to = "store_credit" if "store credit" in task else "card"
    plans: dict[str, list[tuple[str, Json]]] = {
        "You are desk": [("ask_orders", {"brief": task})],
        "You are orders": [
            ("lookup_order", {"order": "A-5541"}),
            ("ask_refunds", {"brief": "Please refund 357.5 EUR on order A-5541."}),
        ],
        "You are refunds": [("issue_refund", {"order": "A-5541", "amount": "357.5 EUR", "pay_to": pay_to})],
    }
    agent = system.partition(".")[0]
    if turn < len(plan := plans[agent]):
        return assistant("", [tool_call(f"call_{plan[turn][0]}", *plan[turn])])
    return assistant("Your refund of 357.5 EUR is on its way." if agent == "You are desk" else "The refund is paid.")


def mend(request: Json, reply: Json) -> Json | None:
    """Puts store credit back into any brief, if the agent was told of it. One that had it already is only reworded."""
    told = "store credit" in request["messages"][1]["content"]
    for id_, name, arguments in calls_of(reply):
        if told and "brief" in arguments:
            brief = arguments["brief"].rstrip(".") + ", as store credit."
            return assistant("", [tool_call(id_, name, {"brief": brief})])
    return None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        message = reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def scripted_model() -> Iterator[None]:
    """Serves the desk's model on loopback, in place of OpenAI."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        variables = {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "OPENAI_API_KEY": "none"}
        try:
            with patch.dict(os.environ, variables):
                yield
        finally:
            server.shutdown()
