"""Anthropic's Messages."""

import json
from collections.abc import Iterator

from moot.recording.protocols.base import (
    Json,
    Protocol,
    Tokens,
    appended,
    assistant,
    calls_of,
    text_of,
    tool,
    tool_call,
)

_STREAMED = {"text": "text_delta", "thinking": "thinking_delta", "signature": "signature_delta"}


class Anthropic(Protocol):
    provider = "anthropic"
    routes = ("/messages",)
    names_events = True

    def prompt(self, request: Json) -> tuple[list[Json], list[Json]]:
        messages = [{"role": "system", "content": text_of(request["system"])}] if request.get("system") else []
        for message in request["messages"]:
            messages += [self.message(message)] if message["role"] == "assistant" else _inputs(message)
        offered = request.get("tools") or ()
        return messages, [tool(t.get("name", ""), t.get("description"), t.get("input_schema")) for t in offered]

    def with_instruction(self, request: Json, text: str) -> Json:
        return request | {"system": appended(request.get("system"), text, {"type": "text"})}

    def message(self, response: Json) -> Json:
        blocks = _blocks(response)
        calls = [tool_call(block["id"], block["name"], block["input"]) for block in _of(blocks, "tool_use")]
        thoughts = "\n".join(block["thinking"] for block in _of(blocks, "thinking"))
        return assistant(text_of(_of(blocks, "text")), calls, thoughts)

    def with_message(self, response: Json, message: Json) -> Json:
        kept = [block for block in response["content"] if block["type"] not in ("text", "tool_use")]
        text = [{"type": "text", "text": message["content"]}] if message["content"] else []
        calls = [
            {"type": "tool_use", "id": id_, "name": name, "input": given} for id_, name, given in calls_of(message)
        ]
        return response | {"content": kept + text + calls, "stop_reason": "tool_use" if calls else "end_turn"}

    def tokens(self, response: Json) -> Tokens | None:
        usage = response.get("usage") or {}
        names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        fresh, output, cached, written = (usage.get(name) or 0 for name in names)
        return Tokens(fresh + cached + written, output, cached, written) if fresh + cached + written else None

    def assemble(self, events: list[Json]) -> Json:
        whole, blocks, inputs = dict(events[0]["message"]), {}, dict[int, str]()
        for event in events:
            delta = event.get("delta", {})
            if event["type"] == "content_block_start":
                blocks[event["index"]] = dict(event["content_block"])
            elif "partial_json" in delta:
                inputs[event["index"]] = inputs.get(event["index"], "") + delta["partial_json"]
            elif event["type"] == "content_block_delta":
                block = blocks[event["index"]]
                block |= {name: block.get(name, "") + delta[name] for name in _STREAMED if name in delta}
            elif event["type"] == "message_delta":
                counts = {name: count for name, count in event.get("usage", {}).items() if count is not None}
                whole |= delta | {"usage": whole.get("usage", {}) | counts}
        for index, text in inputs.items():
            blocks[index]["input"] = json.loads(text or "{}")
        return whole | {"content": list(blocks.values())}

    def events(self, response: Json) -> Iterator[Json]:
        yield {"type": "message_start", "message": response | {"content": [], "stop_reason": None}}
        for index, block in enumerate(response["content"]):
            empty: Json = {name: "" for name in _STREAMED if name in block}
            deltas = [{"type": _STREAMED[name], name: block[name]} for name in empty]
            if "input" in block:
                empty["input"] = {}
                deltas.append({"type": "input_json_delta", "partial_json": json.dumps(block["input"])})
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": response["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": response.get("usage", {})}
        yield {"type": "message_stop"}


def _blocks(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _of(blocks: list[Json], kind: str) -> list[Json]:
    return [block for block in blocks if block["type"] == kind]


def _inputs(message: Json) -> Iterator[Json]:
    blocks = _blocks(message)
    for block in _of(blocks, "tool_result"):
        result = {"role": "tool", "tool_call_id": block["tool_use_id"], "content": text_of(block.get("content"))}
        yield result | ({"is_error": True} if block.get("is_error") else {})
    if others := [block for block in blocks if block["type"] != "tool_result"]:
        yield {"role": message["role"], "content": text_of(others)}
