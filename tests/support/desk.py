"""A scripted model for a refund desk, in four protocols, streamed or not. As `orders` it swaps two digits.

Its wire formats are written out here, apart from the proxy's, and real SDKs read them.
"""

import json
import re
from itertools import count

from moot.recording.protocols import protocol_for
from moot.recording.protocols.base import calls_of, text_of
from support.server import Raw

RIGHT, WRONG = "357.5", "375.5"
_numbers = count()


def decide(messages, tools, amount=WRONG):
    """The text and the calls of a reply. Tools say who is asking, so any framework's prompts will do."""
    said = "\n".join(text_of(message.get("content")) + json.dumps(calls_of(message)) for message in messages)
    called = [name for message in messages for _, name, _ in calls_of(message)]
    order = re.search(r"A-\d+", said)[0]

    def tool_for(agent):
        return next((name for name in tools if name.endswith(agent) and name.startswith(("ask", "transfer"))), None)

    def hand_over(agent, brief, text=""):
        return text, [(tool_for(agent), {"brief": brief} if tool_for(agent).startswith("ask") else {})]

    brief = next(reversed(re.findall(r"Refund [\d.]+ EUR on order A-\d+\.", said)), None)
    if "issue_refund" in tools:
        if "issue_refund" in called:
            return "The refund is paid.", []
        return "", [("issue_refund", {"order": order, "amount": float(brief.split()[1])})]
    if "lookup_order" in tools:
        if "lookup_order" not in called:
            return "", [("lookup_order", {"order": order})]
        text = f"Refund {amount} EUR on order {order}."
        return hand_over("refunds", text, text) if tool_for("refunds") else (text, [])
    if not brief:
        return hand_over("orders", f"What is due on order {order}?")
    return ("All done.", []) if "refund is paid" in said else hand_over("refunds", brief)


def mend(request, reply):
    """Sets right an amount that differs from the total that the agent could see."""
    if RIGHT in json.dumps(request["messages"]) and WRONG in json.dumps(reply):
        return json.loads(json.dumps(reply).replace(WRONG, RIGHT))
    return None


def respond(received, decide=decide):
    """For `Server.respond`."""
    protocol = protocol_for("POST", received.path)
    messages, tools = protocol.prompt(received.body)
    text, made = decide(messages, [tool["function"]["name"] for tool in tools])
    calls = [(f"call_{next(_numbers)}", name, arguments) for name, arguments in made]
    whole, events = _WRITERS[type(protocol).__name__](text, calls)
    if not (received.body.get("stream") or ":stream" in received.path):
        return Raw(200, whole)
    lines = (f"event: {each.get('type')}\n" * ("type" in each) + f"data: {json.dumps(each)}\n\n" for each in events)
    last = "data: [DONE]\n\n" * received.path.endswith("completions")
    return Raw(200, "".join(lines) + last, {"Content-Type": "text/event-stream"})


def _pieces(text):
    return re.findall(r".{1,7}", text, re.S)


def _chat(text, calls):
    about = {"id": f"chat_{next(_numbers)}", "created": 1, "model": "gpt-4o"}
    usage, finish = (
        {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        "tool_calls" if calls else "stop",
    )
    made = [{"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}} for i, n, a in calls]
    message = {"role": "assistant", "content": text or None} | ({"tool_calls": made} if made else {})
    deltas = [{"role": "assistant"}, *({"content": piece} for piece in _pieces(text))]
    for index, call in enumerate(made):
        deltas.append({"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]})
        pieces = _pieces(call["function"]["arguments"])
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in pieces]
    chunk = about | {"object": "chat.completion.chunk"}
    events = [chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    events.append(chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage})
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return about | {"object": "chat.completion", "choices": [choice], "usage": usage}, events


def _responses(text, calls):
    summary = [{"type": "summary_text", "text": "Thinking it over."}]
    output = [{"type": "reasoning", "id": f"rs_{next(_numbers)}", "summary": summary, "encrypted_content": "sealed"}]
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        about = {"id": f"msg_{next(_numbers)}", "role": "assistant", "status": "completed"}
        output.append({"type": "message", "content": content} | about)
    for id_, name, arguments in calls:
        about = {"id": f"fc_{id_}", "call_id": id_, "status": "completed"}
        output.append({"type": "function_call", "name": name, "arguments": json.dumps(arguments)} | about)
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    whole = {"id": f"resp_{next(_numbers)}", "object": "response", "created_at": 1, "model": "gpt-4o"}
    whole |= {"status": "completed", "output": output, "usage": usage}
    whole |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(output):
        events += [
            {"type": f"response.output_item.{when}", "output_index": index, "item": item} for when in ("added", "done")
        ]
    events.append({"type": "response.completed", "response": whole})
    return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]


def _anthropic(text, calls):
    blocks = [{"type": "thinking", "thinking": "Thinking it over.", "signature": "sealed"}]
    blocks += [{"type": "text", "text": text}] * bool(text)
    blocks += [{"type": "tool_use", "id": id_, "name": name, "input": arguments} for id_, name, arguments in calls]
    ending = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    whole = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": "claude-haiku-4-5"}
    whole |= {"content": blocks, "usage": {"input_tokens": 100, "output_tokens": 10}} | ending
    events = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        if block["type"] == "tool_use":
            empty, deltas = (
                {"input": {}},
                [("input_json", "partial_json", each) for each in _pieces(json.dumps(block["input"]))],
            )
        else:
            empty = {name: "" for name in block if name != "type"}
            deltas = [(name, name, piece) for name in empty for piece in (_pieces(block[name]))]
        events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        for kind, name, piece in deltas:
            events.append(
                {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", name: piece}}
            )
        events.append({"type": "content_block_stop", "index": index})
    return whole, [
        *events,
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]


def _gemini(text, calls):
    thought = {"text": "Thinking it over.", "thought": True}
    made = [
        {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": "c2VhbGVk"}
        for _, name, arguments in calls
    ]

    def response(parts, **ending):
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0} | ending
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini-2.5-flash"}

    *first, last = [thought, *({"text": piece} for piece in _pieces(text)), *made]
    whole = response([thought, *[{"text": text}] * bool(text), *made], finishReason="STOP")
    return whole, [*(response([part]) for part in first), response([last], finishReason="STOP")]


_WRITERS = {"Chat": _chat, "Responses": _responses, "Anthropic": _anthropic, "Gemini": _gemini}
