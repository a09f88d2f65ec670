"""OpenAI's Chat Completions, which most other servers speak too."""

from collections.abc import Iterator

from moot.recording.protocols.base import Json, Protocol, Tokens, appended, assistant, text_of

SYSTEM_ROLES = ("system", "developer")
_STREAMED_TEXTS = ("content", "refusal", "reasoning", "reasoning_content")


class Chat(Protocol):
    provider = "openai"
    routes = ("/chat/completions",)
    last_event = "data: [DONE]\n\n"

    def prompt(self, request: Json) -> tuple[list[Json], list[Json]]:
        return request["messages"], request.get("tools") or []

    def with_instruction(self, request: Json, text: str) -> Json:
        first, *rest = request["messages"]
        if first["role"] not in SYSTEM_ROLES:
            first, rest = {"role": "system"}, request["messages"]
        return request | {
            "messages": [first | {"content": appended(first.get("content"), text, {"type": "text"})}, *rest]
        }

    def message(self, response: Json) -> Json:
        said = response["choices"][0]["message"]
        reasoning = text_of(said.get("reasoning_content") or said.get("reasoning"))
        return assistant(text_of(said.get("content") or said.get("refusal")), said.get("tool_calls") or (), reasoning)

    def with_message(self, response: Json, message: Json) -> Json:
        choice, *others = response["choices"]
        kept = {name: value for name, value in choice["message"].items() if name not in ("tool_calls", "refusal")}
        # A call may carry a signature of its own, which the server wants back.
        before = {call.get("id"): call for call in choice["message"].get("tool_calls") or ()}
        calls = [before.get(call["id"], {}) | call for call in message.get("tool_calls", ())]
        said = kept | assistant(message["content"], calls)
        return response | {
            "choices": [choice | {"message": said, "finish_reason": "tool_calls" if calls else "stop"}, *others]
        }

    def tokens(self, response: Json) -> Tokens | None:
        if not (usage := response.get("usage") or {}).get("prompt_tokens"):
            return None
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        return Tokens(usage["prompt_tokens"], usage.get("completion_tokens") or 0, cached or 0)

    def assemble(self, events: list[Json]) -> Json:
        whole: Json = {}
        choices: dict[int, Json] = {}
        for event in events:
            whole |= {name: value for name, value in event.items() if value}
            for piece in event.get("choices") or ():
                index = piece.get("index", 0)
                choice = choices.setdefault(index, {"index": index, "message": {"role": "assistant"}})
                choice["finish_reason"] = piece.get("finish_reason") or choice.get("finish_reason")
                _add(choice["message"], piece.get("delta") or {})
        return whole | {"object": "chat.completion", "choices": [choices[index] for index in sorted(choices)]}

    def events(self, response: Json) -> Iterator[Json]:
        chunk = {name: value for name, value in response.items() if name != "usage"} | {
            "object": "chat.completion.chunk"
        }
        for choice in response["choices"]:
            delta, index = dict(choice["message"]), choice["index"]
            if calls := delta.get("tool_calls"):
                delta["tool_calls"] = [call | {"index": place} for place, call in enumerate(calls)]
            yield chunk | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}
            yield chunk | {"choices": [{"index": index, "delta": {}, "finish_reason": choice["finish_reason"]}]}
        if "usage" in response:
            yield chunk | {"choices": [], "usage": response["usage"]}


def _add(message: Json, delta: Json) -> None:
    for name, value in delta.items():
        if name in _STREAMED_TEXTS and value:
            message[name] = message.get(name, "") + text_of(value)
        elif name != "tool_calls" and value:
            message[name] = value
    for piece in delta.get("tool_calls") or ():
        calls = message.setdefault("tool_calls", [])
        # Some servers number every call 0, or none of them, so a new id starts a new call too.
        place = piece.get("index", max(0, len(calls) - 1))
        if place >= len(calls) or (piece.get("id") and all(piece["id"] != call.get("id") for call in calls)):
            calls.append({"type": "function", "function": {"name": "", "arguments": ""}})
            place = len(calls) - 1
        call, function = calls[place], piece.get("function") or {}
        call |= {name: value for name, value in piece.items() if value and name not in ("index", "function")}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += function.get("arguments") or ""
