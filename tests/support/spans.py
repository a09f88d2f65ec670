"""Small spans, as a flat list gives them."""

import json

from support.logs import trace_of

NOON = 1_800_000_000_000_000_000


def span(name, start, attributes, *, parent=None, end=None, trace="t", **more):
    times = {"start_time": str(NOON + start), "end_time": str(NOON + (end or start))}
    ids = {"trace_id": trace, "span_id": name, "parent_span_id": parent}
    return {"name": name, "attributes": attributes} | ids | times | more


def agent(name, start, end, **more):
    return span(name, start, {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}, end=end, **more)


def model(start, history, reply, extra=None, **more):
    messages = {"gen_ai.input.messages": json.dumps(history), "gen_ai.output.messages": json.dumps([reply])}
    return span(f"m{start}", start, {"gen_ai.operation.name": "chat"} | messages | (extra or {}), **more)


def tool(name, start, end, result, **more):
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.result": result}
    return span(name, start, attributes, end=end, **more)


def texts(spans):
    return [step.text for step in trace_of(spans).steps]
