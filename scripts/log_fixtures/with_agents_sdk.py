# /// script
# dependencies = ["openai-agents==0.28.0"]
# ///
"""The team in the OpenAI Agents SDK: its trace and its input list. The model is a server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from agents import Agent, OpenAIChatCompletionsModel, Runner, TracingProcessor, function_tool, set_trace_processors
from openai import AsyncOpenAI
from team import ANSWER, CALLS, QUESTION, price, save

calls = [{"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}} for i, n, a in CALLS]
replies = iter([*({"tool_calls": [call]} for call in calls), {"content": ANSWER}])
exported = []


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant"} | next(replies)}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": "reply", "model": "scripted", "choices": [choice]}).encode())


class Keep(TracingProcessor):
    def on_trace_start(self, item):
        exported.append(item.export())

    def ignore(self, *_):
        pass

    on_span_end = on_trace_start
    on_trace_end = on_span_start = shutdown = force_flush = ignore


set_trace_processors([Keep()])  # in place of the one that uploads
server = HTTPServer(("127.0.0.1", 0), Scripted)
threading.Thread(target=server.serve_forever, daemon=True).start()
client = AsyncOpenAI(api_key="none", base_url=f"http://127.0.0.1:{server.server_port}")
model = OpenAIChatCompletionsModel("scripted", client)
pricing = Agent(
    "pricing", model=model, tools=[function_tool(price, failure_error_function=lambda _, error: str(error))]
)
result = Runner.run_sync(Agent("triage", model=model, handoffs=[pricing]), QUESTION)
for record in exported:
    record.get("span_data", {}).pop("model_config", None)  # it holds the server's address
save("agents-sdk-trace.jsonl", exported)
save("agents-sdk-input-list.json", result.to_input_list())
