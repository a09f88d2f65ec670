"""One attempt at a call to a provider, through Pydantic AI's direct requests."""

import asyncio
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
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
from pydantic_core import from_json

from moot.masking import is_live, mask_keys, mask_secrets
from moot.models.attempts import AttemptError, classify
from moot.models.calls import ModelConfig, Reply, Request, schema_of
from moot.models.connection import connect, takes_cache_points
from moot.safety import well_formed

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
    """The HTTP traffic of one attempt, which tells the same story whatever the provider's SDK makes of it."""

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
        """What this server does not take, or has answered 400 to."""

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
                    model_request_parameters=_parameters(request.answer_type if native else None),
                    instrument=False,
                )
        except ContentFilterError as error:
            return Reply(_without_keys(str(error), exchange), finish="refused", settings=_sent(exchange))
        except Exception as error:
            # SDKs fail in many ways on a body that they did not expect; the exchange says what happened.
            body = _body(exchange, error)
            if _status(exchange, error) == 400 and _POLICY.search(body):
                return Reply(body, finish="refused", settings=_sent(exchange))
            raise self._setback(error, exchange, body, refused) from None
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

    def _setback(self, error: Exception, exchange: _Exchange, body: str, refused: set[str]) -> AttemptError:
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
        setback = classify(status, body, _retry_after(exchange, error))
        if setback.remedy == "give_up" and (culprit := _culprit(body, _sent(exchange), refused)):
            if culprit not in self._refused:
                self._refused.add(culprit)
                what = "structured output" if culprit == "schema" else culprit
                self._notify(f"{self._name} does not take {what}, so it is no longer sent.")
            return replace(setback, remedy="resend")
        return setback


def _messages(request: Request, *, caching: bool) -> list[ai.ModelMessage]:
    asked: str | list[ai.UserContent] = request.messages()[1]["content"]
    if caching and request.history:
        # A cache is found again only at the edge of a block, so each paragraph of history is one. Providers
        # allow four points: one follows the rules, and three the last paragraphs, where the last turn's ended.
        paragraphs = _PARAGRAPH_START.split(f"{request.history}\n\n")
        marked: list[ai.UserContent] = [part for text in paragraphs[-3:] for part in (text, ai.CachePoint())]
        asked = [*paragraphs[:-3], *marked, request.now]
    messages: list[ai.ModelMessage] = [ai.ModelRequest([ai.SystemPromptPart(request.system), ai.UserPromptPart(asked)])]
    if request.repair:
        reply, complaint = request.repair
        messages += [ai.ModelResponse([ai.TextPart(reply)]), ai.ModelRequest([ai.UserPromptPart(complaint)])]
    return messages


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _culprit(body: str, sent: Mapping[str, Any], refused: set[str]) -> str | None:
    """The part of the request that a 400 complains of, if the call can do without it."""
    suspects = [name for name in _DROPPABLE if re.search(rf"\b{name}\b", body) and name in str(sent)]
    if _TOKEN_LIMIT_NAME.search(body) and not refused & {"max_tokens", "max_completion_tokens"}:
        suspects += [name for name in ("max_tokens", "max_completion_tokens") if name in sent and name in body]
    if _STRUCTURED_OUTPUT.search(body):
        suspects.append("schema")
    if _CACHING.search(body):
        suspects.append("caching")
    return next((name for name in suspects if name not in refused), None)


@lru_cache(maxsize=256)
def _parameters(answer_type: type[BaseModel] | None) -> ModelRequestParameters:
    if answer_type is None:
        return ModelRequestParameters()
    output = OutputObjectDefinition(schema_of(answer_type), name=answer_type.__name__, strict=True)
    return ModelRequestParameters(output_mode="native", output_object=output, prompted_output_template=False)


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
