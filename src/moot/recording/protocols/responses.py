"""OpenAI's Responses, where a request may point to items that the server keeps."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from moot.recording.protocols.base import Json, Protocol, Tokens, appended, assistant, text_of, tool, tool_call

_CALLS = {"function_call": "arguments", "custom_tool_call": "input"}
_MADE = ("message", *_CALLS)


class Responses(Protocol):
    provider = "openai"
    routes = ("/responses",)
    names_events = True

    def prompt(self, request: Json) -> tuple[list[Json], list[Json]]:
        messages = [{"role": "system", "content": request["instructions"]}] if request.get("instructions") else []
        said: list[Json] = []
        for item in _inputs(request):
            kind = item.get("type", "message")
            if item.get("role", "assistant") == "assistant" and not kind.endswith("_output"):
                said.append(item)
                continue
            messages += [self.message({"output": said})] if said else []
            said = []
            if kind.endswith("_output"):
                messages.append(
                    {"role": "tool", "tool_call_id": item.get("call_id"), "content": text_of(item.get("output"))}
                )
            else:
                messages.append({"role": item["role"], "content": text_of(item.get("content"))})
        messages += [self.message({"output": said})] if said else []
        offered = request.get("tools") or ()
        return messages, [tool(t.get("name") or t["type"], t.get("description"), t.get("parameters")) for t in offered]

    def with_instruction(self, request: Json, text: str) -> Json:
        first, *rest = _inputs(request) or [{}]
        if request.get("instructions") or first.get("role") not in ("system", "developer"):
            return request | {"instructions": appended(request.get("instructions"), text, {})}
        return request | {
            "input": [first | {"content": appended(first["content"], text, {"type": "input_text"})}, *rest]
        }

    def message(self, response: Json) -> Json:
        items = response["output"]
        text = text_of([item.get("content") for item in items if item.get("type", "message") == "message"])
        calls = [tool_call(i["call_id"], i["name"], i[_CALLS[i["type"]]]) for i in items if i.get("type") in _CALLS]
        thoughts = [item.get("summary") or item.get("content") for item in items if item.get("type") == "reasoning"]
        return assistant(text, calls, text_of(thoughts))

    def with_message(self, response: Json, message: Json) -> Json:
        before = {item.get("call_id", "text"): item for item in response["output"] if item["type"] in _MADE}
        output = [item for item in response["output"] if item["type"] not in _MADE]
        if text := message["content"]:
            new = {"type": "message", "id": _new_id("msg", response, text), "role": "assistant", "status": "completed"}
            content = [{"type": "output_text", "text": text, "annotations": []}]
            output.append(before.get("text", new) | {"content": content})
        for call in message.get("tool_calls", ()):
            new = {"type": "function_call", "id": _new_id("fc", response, call["id"]), "call_id": call["id"]}
            item = before.get(call["id"], new)
            given = {"name": call["function"]["name"], _CALLS[item["type"]]: call["function"]["arguments"]}
            output.append(item | given | {"status": "completed"})
        return response | {"output": output, "status": "completed", "incomplete_details": None}

    def tokens(self, response: Json) -> Tokens | None:
        if not (usage := response.get("usage") or {}).get("input_tokens"):
            return None
        cached = (usage.get("input_tokens_details") or {}).get("cached_tokens")
        return Tokens(usage["input_tokens"], usage.get("output_tokens") or 0, cached or 0)

    def assemble(self, events: list[Json]) -> Json:
        last: Json = [event["response"] for event in events if "response" in event][-1]
        done = [event["item"] for event in events if event["type"] == "response.output_item.done"]
        return last | {"output": last.get("output") or done}

    def events(self, response: Json) -> list[Json]:
        events: list[Json] = [{"type": "created", "response": response | {"status": "in_progress", "output": []}}]
        for index, item in enumerate(response["output"]):
            events += [event | {"output_index": index} for event in _item_events(item)]
        events.append({"type": "completed", "response": response})
        return [event | {"type": f"response.{event['type']}", "sequence_number": n} for n, event in enumerate(events)]


class ServerItems:
    """What the server keeps of one run's responses. It lacks a changed reply, so requests must carry it themselves."""

    def __init__(self) -> None:
        self._conversations: dict[Any, list[Json]] = {}
        self._items: dict[Any, Json] = {}

    def add(self, request: Json, response: Json) -> None:
        output = response.get("output") or []
        self._items |= {item["id"]: item for item in output if "id" in item}
        self._conversations[response.get("id") or ""] = [*_inputs(self.filled_in(request)), *output]

    def filled_in(self, request: Json) -> Json:
        """The request with the items that it points to. It is the same object where it points to none."""
        before, items = self._conversations.get(request.get("previous_response_id")), _inputs(request)
        whole = [self._items.get(i.get("id"), i) if i.get("type") == "item_reference" else i for i in items]
        if before is None:
            return request if whole == items else request | {"input": whole}
        rest = {name: value for name, value in request.items() if name != "previous_response_id"}
        return rest | {"input": [*before, *whole]}


def _inputs(request: Json) -> list[Json]:
    given = request.get("input") or []
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


def _new_id(kind: str, response: Json, content: str) -> str:
    return f"{kind}_{sha256(ascii((response.get('id'), content)).encode()).hexdigest()[:48]}"


def _item_events(item: Json) -> Iterator[Json]:
    about, kind = {"item_id": item.get("id")}, item["type"]
    empty: Json = {"content": []} if kind == "message" else {_CALLS[kind]: ""} if kind in _CALLS else {}
    yield {"type": "output_item.added", "item": item | empty}
    for index, part in enumerate(item["content"] if kind == "message" else ()):
        place = about | {"content_index": index}
        yield place | {"type": "content_part.added", "part": part | {"text": ""}}
        yield place | {"type": "output_text.delta", "delta": part["text"], "logprobs": []}
        yield place | {"type": "output_text.done", "text": part["text"], "logprobs": []}
        yield place | {"type": "content_part.done", "part": part}
    if field := _CALLS.get(kind):
        yield about | {"type": f"{kind}_{field}.delta", "delta": item[field]}
        yield about | {"type": f"{kind}_{field}.done", field: item[field], "name": item["name"]}
    yield {"type": "output_item.done", "item": item}
