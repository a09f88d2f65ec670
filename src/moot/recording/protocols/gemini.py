"""Gemini's generateContent. Its JSON may spell a field in camel case or in snake case."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic.alias_generators import to_snake

from moot.recording.protocols.base import Json, Protocol, Tokens, assistant, calls_of, text_of, tool, tool_call


class Gemini(Protocol):
    provider = "google"
    routes = (":generateContent", ":streamGenerateContent")

    def model(self, path: str, request: Json) -> str:
        return path.partition("?")[0].rpartition("/")[2].rpartition(":")[0]

    def max_tokens(self, request: Json) -> int | None:
        return _field(_field(request, "generationConfig") or {}, "maxOutputTokens") or None

    def prompt(self, request: Json) -> tuple[list[Json], list[Json]]:
        system = _parts(_field(request, "systemInstruction"))
        messages = [{"role": "system", "content": text_of(system)}] if system else []
        for content in request["contents"]:
            messages += [_said(_parts(content))] if content.get("role") == "model" else _inputs(_parts(content))
        declared = (
            each for group in request.get("tools") or () for each in _field(group, "functionDeclarations") or ()
        )
        return messages, [
            tool(each["name"], each.get("description"), _field(each, "parametersJsonSchema") or each.get("parameters"))
            for each in declared
        ]

    def with_instruction(self, request: Json, text: str) -> Json:
        name = "system_instruction" if "system_instruction" in request else "systemInstruction"
        return request | {name: {"parts": [*_parts(request.get(name)), {"text": text}]}}

    def message(self, response: Json) -> Json:
        return _said(_parts(response["candidates"][0].get("content")))

    def with_message(self, response: Json, message: Json) -> Json:
        candidate, *others = response["candidates"]
        before = _parts(candidate.get("content"))
        has_ids = any("id" in part.get("functionCall", ()) for part in before)
        calls = [
            {"functionCall": {"name": name, "args": given} | ({"id": id_} if has_ids else {})}
            for id_, name, given in calls_of(message)
        ]
        said: list[Json] = [{"text": message["content"]}] if message["content"] or not calls else []
        if signature := next((part["thoughtSignature"] for part in before if "thoughtSignature" in part), None):
            (calls or said)[0]["thoughtSignature"] = signature
        content = {"role": "model", "parts": [part for part in before if part.get("thought")] + said + calls}
        return response | {"candidates": [candidate | {"content": content, "finishReason": "STOP"}, *others]}

    def tokens(self, response: Json) -> Tokens | None:
        if not (usage := response.get("usageMetadata", {})).get("promptTokenCount"):
            return None
        output = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
        return Tokens(usage["promptTokenCount"], output, usage.get("cachedContentTokenCount", 0))

    def assemble(self, events: list[Json]) -> Json:
        whole: Json = {}
        candidate: Json = {}
        parts: list[Json] = []
        for event in events:
            whole |= event
            candidate |= (piece := (event.get("candidates") or [{}])[0])
            for part in _parts(piece.get("content")):
                if parts and "text" in part and "text" in parts[-1] and part.get("thought") == parts[-1].get("thought"):
                    parts[-1] |= part | {"text": parts[-1]["text"] + part["text"]}
                else:
                    parts.append(dict(part))
        return whole | {"candidates": [candidate | {"content": {"role": "model", "parts": parts}}]}

    def events(self, response: Json) -> list[Json]:
        return [response]


def _field(fields: Json, name: str) -> Any:
    return fields.get(name, fields.get(to_snake(name)))


def _parts(content: Json | None) -> list[Json]:
    parts = (content or {}).get("parts") or []
    return parts if isinstance(parts, list) else [parts]


def _said(parts: list[Json]) -> Json:
    made = filter(None, (_field(part, "functionCall") for part in parts))
    calls = [tool_call(call.get("id"), call["name"], call.get("args")) for call in made]
    words = [part for part in parts if "text" in part]
    thoughts = text_of([part for part in words if part.get("thought")])
    return assistant(text_of([part for part in words if not part.get("thought")]), calls, thoughts)


def _inputs(parts: list[Json]) -> Iterator[Json]:
    for result in filter(None, (_field(part, "functionResponse") for part in parts)):
        # A result must be an object here, so SDKs wrap a text in one.
        only, *more = [*(response := result.get("response") or {}).values()] or [""]
        content = only if isinstance(only, str) and not more else json.dumps(response, ensure_ascii=False)
        message = {"role": "tool", "tool_call_id": result.get("id"), "name": result["name"], "content": content}
        yield message | ({"is_error": True} if response.get("error") else {})
    if others := [part for part in parts if not _field(part, "functionResponse")]:
        yield {"role": "user", "content": text_of(others)}
