"""Gets a reply to a call: from the journal if it was paid for already, else from the model, with retries."""

import asyncio
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

from moot.errors import InputError
from moot.models.calls import Backend, Call, Journal, ModelConfig, PromptTooLong, ProviderFailure, Reply, Request
from moot.models.gate import Gate
from moot.models.prices import Price
from moot.models.setbacks import Setback

DEFAULT_CONCURRENCY = 16
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 30


@dataclass
class Line:
    """The way to one model."""

    name: str
    config: ModelConfig
    backend: Backend
    price: Price
    gate: Gate
    stopped: str | None = None
    """Why no more calls go out."""
    replies: int = 0
    setbacks: int = 0


class Models:
    """The models of one command. Use it with `async with`."""

    def __init__(
        self,
        journal: Journal,
        configs: Mapping[str, ModelConfig] | None = None,
        *,
        concurrency: int | None = None,
        need_prices: bool = False,
        notify: Callable[[str], None] = lambda notice: None,
    ) -> None:
        self.journal = journal
        self._configs, self.concurrency = configs or {}, concurrency
        self._need_prices, self._notify = need_prices, notify
        self._lines: dict[str, Line] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for line in self._lines.values():
            await line.backend.close()

    def line(self, model: str) -> Line:
        """The way to a model. Opening it early finds a missing key or price before any money is spent."""
        if model not in self._lines:
            if not all(model.partition(":")):
                raise InputError(f"'{model}' is no model's name. Write PROVIDER:MODEL, or local:REPO.")
            config = self._configs.get(model, ModelConfig())
            price = Price(model, config)
            if self._need_prices and not price.known:
                raise InputError(
                    f"The price of {model} is unknown, so no budget can be kept. "
                    f'Give input_price and output_price under [models."{model}"].'
                )
            most = 1 if model.startswith("local:") else self.concurrency or config.concurrency
            backend = _backend(model, config, self._notify)
            self._lines[model] = Line(model, config, backend, price, Gate(most or DEFAULT_CONCURRENCY))
        return self._lines[model]

    async def ask(self, model: str, request: Request, call: Call) -> Reply:
        """The reply to a call, or a `ProviderFailure`."""
        if reply := await self.journal.recall(call):
            return reply
        line = self.line(model)
        request = _with_own_seed(model, request, call)
        replies_before, failures, waited = line.replies, 0, 0.0
        while True:
            try:
                return await self._attempt(line, request, call)
            except Setback as setback:
                if setback.remedy == "resend":
                    continue
                if setback.remedy == "give_up":
                    failure = PromptTooLong if setback.too_long else ProviderFailure
                    raise failure(f"{model} rejected a request ({setback.reason}).") from None
                if setback.remedy == "stop_model":
                    raise self._stop(line, setback.reason) from None
                wait = _wait(failures, setback.wait)
                failures, waited = failures + 1, waited + wait
                if failures > line.config.retries or waited > line.config.max_wait:
                    asked = f"; it asks for a wait of {setback.wait:.0f} s" if setback.wait else ""
                    reason = f"no reply after {failures} attempt(s) ({setback.reason}{asked})"
                    if line.replies == replies_before:
                        raise self._stop(line, reason) from None
                    raise ProviderFailure(f"{model}: {reason}.") from None
                if (setbacks := line.setbacks + 1).bit_count() == 1 and setbacks not in (2, 4, 8):
                    self._notify(f"{model} is being retried: {setback.reason}")
                line.setbacks = setbacks
                await asyncio.sleep(wait)

    async def _attempt(self, line: Line, request: Request, call: Call) -> Reply:
        async with line.gate:
            if line.stopped:
                raise ProviderFailure(line.stopped)
            reservation = await self.journal.reserve(line.name, line.price.worst(request))
            sent_at = time.monotonic()
            try:
                reply = await line.backend.send(request)
            except BaseException as error:
                setback = error if isinstance(error, Setback) else None
                if setback and setback.remedy == "slow_down":
                    line.gate.narrow(sent_at)
                if setback and setback.remedy == "stop_model":
                    self._stop(line, setback.reason)
                await self.journal.release(reservation, maybe_billed=setback.maybe_billed if setback else True)
                raise
            reply = replace(reply, seconds=time.monotonic() - sent_at, cost=line.price.of_reply(reply))
            await self.journal.record(reservation, call, line.name, request.messages(), reply)
            line.gate.widen()
            line.replies += 1
            return reply

    def _stop(self, line: Line, reason: str) -> ProviderFailure:
        line.stopped = line.stopped or f"{line.name} was stopped: {reason}."
        return ProviderFailure(line.stopped)


def _backend(model: str, config: ModelConfig, notify: Callable[[str], None]) -> Backend:
    if model.startswith("local:"):
        from moot.models.local import LocalBackend

        return LocalBackend(model.removeprefix("local:"))
    from moot.models.provider import ProviderBackend

    return ProviderBackend(model, config, notify)


def _with_own_seed(model: str, request: Request, call: Call) -> Request:
    """Seats that shared a sampling seed would answer alike, and fake the conformity under study."""
    if "seed" not in request.settings and not model.startswith("local:"):
        return request
    key = repr((request.settings.get("seed", 0), call.subject, call.step, call.purpose, call.attempt))
    seed = int.from_bytes(sha256(key.encode()).digest()[:4]) >> 1
    return replace(request, settings={**request.settings, "seed": seed})


def _wait(failures: int, asked: float | None) -> float:
    backoff = min(_LONGEST_WAIT, _FIRST_WAIT * 2.0**failures)
    return (asked or 0) + random.uniform(0 if asked else backoff / 2, backoff)
