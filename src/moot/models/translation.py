"""Moot's requests in Pydantic AI's terms, and its responses in Moot's."""

import re
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal, cast

from pydantic import BaseModel
from pydantic_ai import messages as ai
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import from_json

from moot.masking import mask_keys
from moot.models.calls import ChatMessage, Reply, Request, schema_of
from moot.safety import well_formed
from moot.trace import ToolCall

_CACHE_POINTS = 3
"""Providers allow four, and one follows the system message."""
_PARAGRAPH_START = re.compile(r"(?<=\n\n)(?=\S)")
_NOT_SETTINGS = {"messages", "input", "system", "instructions", "contents", "systemInstruction", "stream"}
_SCHEMAS = {"schema", "responseJsonSchema", "response_json_schema", "description"}
_FINISH: dict[Any, Literal["stop", "truncated", "refused"]] = {"length": "truncated", "content_filter": "refused"}


def arguments_for(model: Model, request: Request, refused: Container[str]) -> dict[str, Any]:
    """The library's arguments for a request, without the settings and features that the server does not take."""
    native = model.profile.get("supports_json_schema_output") and "schema" not in refused
    return {
        "messages": _messages(request, caching="caching" not in refused),
        "model_settings": _settings(request, refused),
        "model_request_parameters": _with_tools(_parameters(request.answer_type if native else None), request),
    }


def settings_in(body: Mapping[str, Any]) -> dict[str, Any]:
    """A request as it was sent, without its prompt and schemas."""

    def without(node: Any, names: set[str]) -> Any:
        if not isinstance(node, dict):
            return node
        return {key: without(value, _SCHEMAS) for key, value in node.items() if key not in names}

    return cast(dict[str, Any], without(body, _NOT_SETTINGS))


def reply_from(response: ai.ModelResponse, settings: Mapping[str, Any], keys: list[str]) -> Reply:
    """Only the keys that were sent are masked: any other change would alter a move."""
    usage = response.usage
    text = "".join(part.content for part in response.parts if isinstance(part, ai.TextPart))
    reasoning = "\n".join(part.content for part in response.parts if isinstance(part, ai.ThinkingPart))
    refusal = (response.provider_details or {}).get("refusal")
    return Reply(
        text=mask_keys(well_formed(text or str(refusal or "")), keys),
        reasoning=mask_keys(well_formed(reasoning), keys),
        finish=_FINISH.get(response.finish_reason, "stop"),
        settings=settings,
        # No prompt is empty, so zero input tokens means that the server did not count.
        input_tokens=usage.input_tokens or None,
        output_tokens=usage.output_tokens if usage.input_tokens else None,
        cached_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        tool_calls=tuple(map(_tool_call, response.tool_calls)),
    )


def _settings(request: Request, refused: Container[str]) -> ModelSettings:
    settings = {key: value for key, value in request.settings.items() if key not in refused}
    settings["max_tokens"] = request.max_tokens
    if "caching" not in refused:
        # The rules alone: the end of a prompt never comes again, and writing it to the cache costs extra.
        settings["cache"] = {"messages": False}
    if request.cache_key and "prompt_cache_key" not in refused:
        settings.setdefault("openai_prompt_cache_key", request.cache_key)
    for name, other in (("max_completion_tokens", "max_tokens"), ("max_tokens", "max_completion_tokens")):
        if name in refused:
            settings["extra_body"] = {**settings.get("extra_body", {}), other: settings.pop("max_tokens")}
    return cast(ModelSettings, settings)


def _messages(request: Request, *, caching: bool) -> list[ai.ModelMessage]:
    tool_names = {call.id: call.name for message in request.conversation for call in message.tool_calls}
    points_left = _CACHE_POINTS if caching else 0
    messages: list[ai.ModelMessage] = []
    # From the end, since the latest cache points are the ones worth keeping.
    for message in reversed(request.sent):
        cached = points_left and message.cache_point
        parts: list[ai.ModelRequestPart]
        if message.role == "assistant":
            calls = [ai.ToolCallPart(call.name, call.arguments, call.id or "") for call in message.tool_calls]
            messages.append(ai.ModelResponse([ai.TextPart(message.content), *calls] if message.content else calls))
            continue
        if message.role == "system":
            parts = [ai.SystemPromptPart(message.content)]
        elif message.role == "tool":
            parts = [ai.ToolReturnPart(tool_names[message.call_id], message.content, message.call_id or "")]
            if cached:
                parts.append(ai.UserPromptPart([ai.CachePoint()]))
                points_left -= 1
        elif cached:
            blocks = _blocks(message, points_left)
            parts = [ai.UserPromptPart(blocks)]
            points_left -= sum(isinstance(block, ai.CachePoint) for block in blocks)
        else:
            parts = [ai.UserPromptPart(message.content)]
        if messages and isinstance(following := messages[-1], ai.ModelRequest):
            following.parts = [*parts, *following.parts]
        else:
            messages.append(ai.ModelRequest(parts))
    return messages[::-1]


def _blocks(message: ChatMessage, points: int) -> list[ai.UserContent]:
    """A cache is found again only at the edge of a block, so each repeated paragraph is one.

    The last few are marked, because the previous request's history ended at one of them.
    """
    paragraphs = _PARAGRAPH_START.split(message.content[: message.cache_point])
    marked: list[ai.UserContent] = [part for text in paragraphs[-points:] for part in (text, ai.CachePoint())]
    rest = message.content[message.cache_point :]
    return [*paragraphs[:-points], *marked, *([rest] if rest else [])]


@lru_cache(maxsize=256)
def _parameters(answer_type: type[BaseModel] | None) -> ModelRequestParameters:
    if answer_type is None:
        return ModelRequestParameters()
    output = OutputObjectDefinition(schema_of(answer_type), name=answer_type.__name__, strict=True)
    return ModelRequestParameters(output_mode="native", output_object=output, prompted_output_template=False)


def _with_tools(parameters: ModelRequestParameters, request: Request) -> ModelRequestParameters:
    tools = [
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.parameters)
        for tool in request.tools
    ]
    return replace(parameters, function_tools=tools) if tools else parameters


def _tool_call(part: ai.ToolCallPart) -> ToolCall:
    """Arguments that are not JSON stay the text that the model wrote."""
    arguments = well_formed(part.args if isinstance(part.args, str) and part.args else part.args_as_json_str())
    with suppress(ValueError):
        arguments = from_json(arguments)
    return ToolCall(part.tool_name, arguments, part.tool_call_id)
