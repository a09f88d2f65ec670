"""One attempt at a call to a provider, through Pydantic AI's direct requests."""

import asyncio
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ContentFilterError, ModelAPIError, ModelHTTPError, UserError
from pydantic_core import from_json, to_json

from moot.masking import is_live
from moot.models.attempts import AttemptError
from moot.models.calls import ModelConfig, Reply, Request
from moot.models.connection import connect, features_lacking
from moot.models.failures import TOKEN_LIMITS, classify
from moot.models.translation import arguments_for, reply_from, settings_in
from moot.models.transport import Exchange, Transport, current_exchange

# `preview` finds such a setting before any call. The library would warn of it on every one.
warnings.filterwarnings("ignore", message="Sampling parameters .* are not supported")


class ProviderBackend:
    def __init__(self, name: str, config: ModelConfig, notify: Callable[[str], None], varied: Collection[str]) -> None:
        """`varied` are the settings that a study compares, which it cannot do without."""
        self.name, self.timeout, self._notify, self._varied = name, config.timeout, notify, varied
        self._transport = Transport(config.timeout)
        self.model = connect(name, config, self._transport)
        self.refused = frozenset(features_lacking(self.model))
        """The settings and features that this server does not accept."""

    async def send(self, request: Request) -> Reply:
        current_exchange.set(exchange := Exchange())
        refused = self.refused
        try:
            async with asyncio.timeout(self.timeout) as exchange.deadline:
                response = await model_request(
                    self.model, **arguments_for(self.model, request, refused), instrument=False
                )
        except Exception as error:
            # SDKs fail in many ways on a body that they did not expect; the exchange says what happened.
            return self.refusal_or_raise(error, exchange, request, refused)
        if response.finish_reason == "error":
            return self.refusal_or_raise(None, exchange, request, refused)
        return reply_from(response, _sent(exchange) or request.settings, [*filter(is_live, exchange.keys)])

    async def close(self) -> None:
        await self._transport.aclose()

    def refusal_or_raise(
        self, error: Exception | None, exchange: Exchange, request: Request, refused: Collection[str]
    ) -> Reply:
        """A safety block is the call's reply. Any other failure is an `AttemptError`."""
        sent = _sent(exchange)
        if isinstance(error, ContentFilterError):
            return Reply(exchange.without_keys(str(error)), finish="refused", settings=sent)
        failure = self.failure(error, exchange, sent, request.max_tokens)
        if failure.remedy == "refused":
            read, written = _tokens_in(exchange.body) if failure.maybe_billed else (0, 0)
            return Reply(failure.reason, finish="refused", settings=sent, input_tokens=read, output_tokens=written)
        raise (self._do_without(failure.feature, failure, refused) if failure.feature else failure) from None

    def failure(self, error: Exception | None, exchange: Exchange, sent: Mapping[str, Any], limit: int) -> AttemptError:
        status, body = exchange.status, exchange.body.decode(errors="replace")
        # A provider with a transport of its own, or an error in a stream.
        if isinstance(error, ModelHTTPError) and (status is None or error.in_stream):
            status, body = status or error.status_code, _as_json(error.body)
        if status is None:
            return self._unanswered(error, exchange)
        failure = classify(error, status, exchange.without_keys(body), sent, limit)
        return replace(failure, wait=max(failure.wait or 0, _retry_after(exchange, error) or 0) or None)

    def _unanswered(self, error: BaseException | None, exchange: Exchange) -> AttemptError:
        if exchange.request is None and isinstance(error, UserError | ValueError | TypeError | LookupError):
            return AttemptError("change_settings", exchange.without_keys(f"no request could be made ({error})"))
        timed_out = isinstance(error, TimeoutError)
        while error and error.__cause__:
            error = error.__cause__
        reason = f"no answer in {self.timeout:g} s" if timed_out else str(error) or type(error).__name__
        return AttemptError("retry", exchange.without_keys(reason), maybe_billed=exchange.connected)

    def _do_without(self, feature: str, failure: AttemptError, refused: Collection[str]) -> AttemptError:
        if feature in refused or (feature in TOKEN_LIMITS and any(name in refused for name in TOKEN_LIMITS)):
            return replace(failure, remedy="give_up")
        if feature in self._varied:
            return AttemptError("change_settings", f"it takes no {feature}, which the study varies ({failure.reason})")
        if feature not in self.refused:
            self.refused |= {feature, "prompt_cache_key"} if feature == "caching" else {feature}
            what = "structured output" if feature == "schema" else feature
            self._notify(f"{self.name} does not take {what}, so it is no longer sent.")
        return failure


def _sent(exchange: Exchange) -> dict[str, Any]:
    return settings_in(exchange.fields or from_json(exchange.request)) if exchange.request else {}


def _as_json(body: object) -> str:
    wrapped = body if not isinstance(body, dict) or "error" in body else {"error": body}
    return wrapped if isinstance(wrapped, str) else to_json(wrapped, fallback=str).decode()


def _tokens_in(body: bytes) -> tuple[int, int]:
    """What a blocked reply says that it used."""
    with suppress(ValueError, LookupError, TypeError):
        usage = from_json(body)["usage"]
        return int(usage["input_tokens"]), int(usage["output_tokens"])
    return 0, 0


def _retry_after(exchange: Exchange, error: Exception | None) -> float | None:
    # The library reads whole seconds and dates, but servers send fractions too.
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header := exchange.headers.get("retry-after", "")):
        return float(header)
    return error.retry_after if isinstance(error, ModelAPIError) else None
