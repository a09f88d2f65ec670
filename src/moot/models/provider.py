"""One attempt at a call to a provider, through Pydantic AI's direct requests."""

import asyncio
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, cast

import httpx2
from aiohttp import ClientConnectorError
from openai import DefaultAioHttpClient
from pydantic import BaseModel
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ContentFilterError, ModelAPIError, ModelHTTPError, UserError
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import from_json

from moot.masking import is_live, mask_keys, mask_secrets
from moot.models.attempts import AttemptError, classify
from moot.models.calls import ChatMessage, ModelConfig, Reply, Request, schema_of
from moot.models.connection import connect, takes_cache_points
from moot.safety import well_formed
from moot.trace import ToolCall

_CACHE_POINTS = 3
"""Providers allow four, and one follows the system message."""
_DROPPABLE = ("temperature", "top_p", "top_k", "seed", "presence_penalty", "frequency_penalty")
_STRUCTURED_OUTPUT = re.compile(
    r"response_?format|json_?schema|output_(?:format|config)|structured output|text\.format", re.I
)
_CACHING = re.compile(r"prompt_cache|cache_control")
_PARAGRAPH_START = re.compile(r"(?<=\n\n)(?=\S)")
_TOKEN_LIMIT_NAME = re.compile(r"unsupported|not supported|unknown|unrecogni[sz]ed|unexpected|extra", re.I)
_POLICY = re.compile(r"content_policy|content_filter|invalid_prompt|content management policy")
_NOT_SETTINGS = {"messages", "input", "system", "instructions", "contents", "systemInstruction", "stream"}
_SCHEMAS = {"schema", "responseJsonSchema", "response_json_schema", "description"}
_FINISH: dict[Any, Literal["stop", "truncated", "refused"]] = {"length": "truncated", "content_filter": "refused"}

# The library warns on every call about a setting that it leaves out. `Reply.settings` has what was sent.
warnings.filterwarnings("ignore", message="Sampling parameters .* are not supported")


@dataclass
class _Exchange:
    """The HTTP traffic of one attempt, read directly because each provider's SDK reports failures differently."""

    request: httpx2.Request | None = None
    response: httpx2.Response | None = None


_exchange: ContextVar[_Exchange] = ContextVar("exchange")


async def _see_request(request: httpx2.Request) -> None:
    _exchange.get().request = request


async def _see_response(response: httpx2.Response) -> None:
    _exchange.get().response = response


class ProviderBackend:
    def __init__(self, name: str, config: ModelConfig, notify: Callable[[str], None]) -> None:
        self._name, self._config, self._notify = name, config, notify
        self._http = DefaultAioHttpClient(
            event_hooks={"request": [_see_request], "response": [_see_response]},
            limits=httpx2.Limits(max_connections=100_000),
            timeout=httpx2.Timeout(config.timeout, connect=30),
            follow_redirects=False,
        )
        self._model = connect(name, config, self._http)
        self._refused: set[str] = set() if takes_cache_points(self._model) else {"caching"}
        """The settings and features that this server does not accept."""

    async def send(self, request: Request) -> Reply:
        _exchange.set(exchange := _Exchange())
        refused = set(self._refused)
        native = self._model.profile.get("supports_json_schema_output") and "schema" not in refused
        try:
            async with asyncio.timeout(self._config.timeout):
                response = await model_request(
                    self._model,
                    _messages(request, caching="caching" not in refused),
                    model_settings=self._settings(request, refused),
                    model_request_parameters=_with_tools(_parameters(request.answer_type if native else None), request),
                    instrument=False,
                )
        except ContentFilterError as error:
            return Reply(_without_keys(str(error), exchange), finish="refused", settings=_sent(exchange))
        except Exception as error:
            # SDKs fail in many ways on a body that they did not expect; the exchange says what happened.
            body = _body(exchange, error)
            if _status(exchange, error) == 400 and _POLICY.search(body):
                return Reply(body, finish="refused", settings=_sent(exchange))
            raise self._attempt_error(error, exchange, body, refused) from None
        if response.finish_reason == "error":
            raise classify(200, _body(exchange, None), None)
        return _reply(response, _sent(exchange) or request.settings, [*filter(is_live, _keys(exchange))])

    async def close(self) -> None:
        await self._http.aclose()

    def _settings(self, request: Request, refused: set[str]) -> ModelSettings:
        settings = {key: value for key, value in request.settings.items() if key not in refused}
        settings["max_tokens"] = request.max_tokens
        if "caching" not in refused:
            # The rules alone: the end of a prompt never comes again, and writing it to the cache costs extra.
            settings["cache"] = {"messages": False}
        for name, other in (("max_completion_tokens", "max_tokens"), ("max_tokens", "max_completion_tokens")):
            if name in refused:
                extra = {**settings.get("extra_body", {}), other: request.max_tokens}
                settings = {key: value for key, value in settings.items() if key != "max_tokens"}
                settings["extra_body"] = extra
        return cast(ModelSettings, settings)

    def _attempt_error(self, error: Exception, exchange: _Exchange, body: str, refused: set[str]) -> AttemptError:
        status = _status(exchange, error)
        if status is None or (status < 400 and not body):
            if exchange.request is None and isinstance(error, UserError | ValueError | TypeError):
                return AttemptError("stop_model", _without_keys(str(error), exchange))
            *_, cause = _causes(error)
            reason = f"no answer in {self._config.timeout:g} s" if isinstance(error, TimeoutError) else str(cause)
            never_left = any(isinstance(link, ClientConnectorError) for link in _causes(error))
            return AttemptError(
                "retry", _without_keys(reason or type(cause).__name__, exchange), maybe_billed=not never_left
            )
        failure = classify(status, body, _retry_after(exchange, error))
        if failure.remedy == "give_up" and (feature := _rejected_feature(body, _sent(exchange), refused)):
            if feature not in self._refused:
                self._refused.add(feature)
                what = "structured output" if feature == "schema" else feature
                self._notify(f"{self._name} does not take {what}, so it is no longer sent.")
            return replace(failure, remedy="resend")
        return failure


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


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _rejected_feature(body: str, sent: Mapping[str, Any], refused: set[str]) -> str | None:
    """The part of the request that a 400 complains of, if the call can do without it."""
    named = [name for name in _DROPPABLE if re.search(rf"\b{name}\b", body) and name in str(sent)]
    if _TOKEN_LIMIT_NAME.search(body) and not refused & {"max_tokens", "max_completion_tokens"}:
        named += [name for name in ("max_tokens", "max_completion_tokens") if name in sent and name in body]
    if _STRUCTURED_OUTPUT.search(body):
        named.append("schema")
    if _CACHING.search(body):
        named.append("caching")
    return next((name for name in named if name not in refused), None)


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


def _reply(response: ai.ModelResponse, settings: Mapping[str, Any], keys: list[str]) -> Reply:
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


def _sent(exchange: _Exchange) -> dict[str, Any]:
    def without(node: Any, names: set[str]) -> Any:
        if not isinstance(node, dict):
            return node
        return {key: without(value, _SCHEMAS) for key, value in node.items() if key not in names}

    return without(from_json(exchange.request.content), _NOT_SETTINGS) if exchange.request else {}


def _status(exchange: _Exchange, error: Exception) -> int | None:
    if exchange.response is not None:
        return exchange.response.status_code
    return error.status_code if isinstance(error, ModelHTTPError) else None


def _retry_after(exchange: _Exchange, error: Exception) -> float | None:
    # The library reads whole seconds and dates, but servers send fractions too.
    header = exchange.response.headers.get("retry-after", "") if exchange.response is not None else ""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    return error.retry_after if isinstance(error, ModelAPIError) else None


def _body(exchange: _Exchange, error: Exception | None) -> str:
    try:
        body = exchange.response.text if exchange.response is not None else str(getattr(error, "body", ""))
    except httpx2.ResponseNotRead:
        return ""
    return _without_keys(body[:40_000], exchange)[:20_000]


def _without_keys(text: str, exchange: _Exchange) -> str:
    """Servers echo the key that they were sent, and it need not look like one."""
    return mask_secrets(mask_keys(text, [key for key in _keys(exchange) if len(key) > 3]))


def _keys(exchange: _Exchange) -> list[str]:
    headers = exchange.request.headers.items() if exchange.request else ()
    return [value.split(" ")[-1] for name, value in headers if re.search("authorization|key|token", name)]
