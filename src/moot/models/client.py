"""Gets a reply to a call: from the journal if it was paid for already, else from the model, with retries."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Self, cast

from moot.errors import InputError, MootError
from moot.models.attempts import AttemptError, backoff
from moot.models.batch_records import BatchJournal
from moot.models.calls import Backend, Call, Journal, ModelConfig, PromptTooLong, ProviderFailure, Reply, Request
from moot.models.limiter import Limiter
from moot.models.prices import Price

if TYPE_CHECKING:
    from moot.models.batches import Batcher
    from moot.models.provider import ProviderBackend

DEFAULT_CONCURRENCY = 16
_CALLS_IN_BATCHES = 10_000
_BATCH_PROVIDERS = ("openai:", "openai-responses:", "anthropic:")
DRAIN_SECONDS = 10
_OTHER_FILES = 200


@dataclass
class Endpoint:
    """One model's configuration, price, limiter and state."""

    name: str
    config: ModelConfig
    price: Price
    limiter: Limiter
    stopped: str | None = None
    """Why no more calls go out."""
    bad_settings: bool = False
    """Whether it was stopped for something that the user must change."""
    replies: int = 0
    retries: int = 0

    def note(self, error: AttemptError) -> None:
        if error.remedy == "slow_down":
            self.limiter.decrease()
        if error.remedy in ("stop_model", "change_settings"):
            self.stop(error.reason, bad_settings=error.remedy == "change_settings")

    def stop(self, reason: str, *, bad_settings: bool = False) -> None:
        if not self.stopped:
            self.stopped, self.bad_settings = f"{self.name} was stopped: {reason}.", bad_settings

    def failure(self) -> MootError:
        return (InputError if self.bad_settings else ProviderFailure)(self.stopped)


class Models:
    """The models of one command. Use it with `async with`.

    With `elsewhere`, other machines make the calls, so opening an endpoint here needs no key. With `batch`, new calls
    go through the provider's batch API, and `batches` keeps them. Those that it holds already are always collected.
    """

    def __init__(
        self,
        journal: Journal,
        configs: Mapping[str, ModelConfig] | None = None,
        *,
        concurrency: int | None = None,
        need_prices: bool = False,
        notify: Callable[[str], None] = lambda notice: None,
        elsewhere: bool = False,
        batches: BatchJournal | None = None,
        batch: bool = False,
    ) -> None:
        self._batches, self._batch = batches, batch
        self._batchers: dict[str, Batcher] = {}
        self.journal = journal
        self.configs, self.concurrency = configs or {}, concurrency
        self._need_prices, self._notify, self._elsewhere = need_prices, notify, elsewhere
        self.varied: Mapping[str, Collection[str]] = {}
        """For each model, the settings that a study compares, and so cannot do without."""
        self._endpoints: dict[str, Endpoint] = {}
        self._backends: dict[str, Backend] = {}
        self._in_flight: set[asyncio.Task[Reply]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Calls still in flight are being paid for, so they get a few seconds to finish and be recorded."""
        try:
            if self._in_flight:
                self._notify(f"Waiting up to {DRAIN_SECONDS} s for {len(self._in_flight)} call(s) in flight.")
                await asyncio.wait(self._in_flight, timeout=DRAIN_SECONDS)
        finally:
            for attempt in self._in_flight:
                attempt.cancel()
            await asyncio.gather(*self._in_flight, return_exceptions=True)
            for batcher in self._batchers.values():
                await batcher.close(DRAIN_SECONDS)
            for backend in self._backends.values():
                await backend.close()

    def endpoint(self, model: str) -> Endpoint:
        """The model's endpoint. Opening it early finds a missing key or price before any money is spent."""
        if model not in self._endpoints:
            if not all(model.partition(":")):
                raise InputError(f"'{model}' is no model's name. Write PROVIDER:MODEL, or local:REPO.")
            config = self.configs.get(model, ModelConfig())
            if self._batch and not model.startswith(_BATCH_PROVIDERS):
                raise InputError(f"--batch needs a model of openai: or anthropic:, which {model} is not.")
            price = Price(model, config, batch=self._batch)
            if self._need_prices:
                price.require()
            if not self._elsewhere:
                self._backends[model] = _backend(model, config, self._notify, self.varied.get(model, ()))
            most = most_at_once(model, config, self.concurrency or (_CALLS_IN_BATCHES if self._batch else None))
            self._endpoints[model] = Endpoint(model, config, price, Limiter(most))
            _allow_sockets(sum(endpoint.limiter.most for endpoint in self._endpoints.values()))
        return self._endpoints[model]

    async def ask(self, model: str, request: Request, call: Call) -> Reply:
        """The reply to a call, or a `ProviderFailure`. Settings that the provider rejects are an `InputError`."""
        if reply := await self.journal.recall(call):
            return reply
        endpoint = self.endpoint(model)
        request = replace(_with_own_seed(model, request, call), cache_key=_cache_key(call))
        replies_before, failures, waited = endpoint.replies, 0, 0.0
        while True:
            batched = self._batch or bool(self._batches and self._batches.is_batched(call))
            try:
                return await (self._attempt_in_batch if batched else self._attempt)(endpoint, request, call)
            except AttemptError as error:
                if error.remedy == "resend":
                    continue
                if error.remedy in ("give_up", "shorten"):
                    failure = PromptTooLong if error.remedy == "shorten" else ProviderFailure
                    raise failure(f"{model} rejected a request ({error.reason}).") from None
                if error.remedy in ("stop_model", "change_settings"):
                    raise endpoint.failure() from None
                # Without jitter, the calls that a batch left undone go together into the next.
                wait = 0 if batched else backoff(failures, error.wait)
                failures, waited = failures + 1, waited + wait
                # A model that answers others is only busy, so waiting for it uses up no retries.
                busy = error.remedy == "slow_down" and endpoint.replies > replies_before
                if (failures > endpoint.config.retries and not busy) or waited > endpoint.config.max_wait:
                    asked = f"; it asks for a wait of {error.wait:.0f} s" if error.wait else ""
                    reason = f"no reply after {failures} attempt(s) ({error.reason}{asked})"
                    if endpoint.replies == replies_before:
                        endpoint.stop(reason)
                        raise endpoint.failure() from None
                    raise ProviderFailure(f"{model}: {reason}.") from None
                if (retries := endpoint.retries + 1).bit_count() == 1 and retries not in (2, 4, 8):
                    self._notify(f"{model} is being retried: {error.reason}")
                endpoint.retries = retries
                await asyncio.sleep(wait)

    async def _attempt(self, endpoint: Endpoint, request: Request, call: Call) -> Reply:
        async with endpoint.limiter:
            await endpoint.limiter.space_out()
            if endpoint.stopped:
                raise endpoint.failure()
            reservation = await self.journal.reserve(endpoint.name, endpoint.price.worst(request))
            if endpoint.stopped:
                await self.journal.release(reservation, maybe_billed=False)
                raise endpoint.failure()
            # A task of its own, which outlives an interrupt of the work that asked.
            self._in_flight.add(attempt := asyncio.create_task(self._send(endpoint, request, call, reservation)))
            attempt.add_done_callback(self._forget)
            return await asyncio.shield(attempt)

    async def _attempt_in_batch(self, endpoint: Endpoint, request: Request, call: Call) -> Reply:
        from moot.models.batches import Batcher

        journal = cast(BatchJournal, self._batches)
        if endpoint.stopped and not journal.is_batched(call):
            raise endpoint.failure()
        if (name := endpoint.name) not in self._batchers:
            backend, price = cast("ProviderBackend", self._backends[name]), Price(name, endpoint.config, batch=True)
            self._batchers[name] = Batcher(backend, journal, price, endpoint.config.retries, self._notify)
        try:
            reply = await self._batchers[name].attempt(request, call)
        except AttemptError as error:
            endpoint.note(error)
            raise
        endpoint.replies += 1
        return reply

    async def _send(self, endpoint: Endpoint, request: Request, call: Call, reservation: int) -> Reply:
        sent_at = time.monotonic()
        try:
            reply = await self._backends[endpoint.name].send(request)
        except BaseException as error:
            failed = error if isinstance(error, AttemptError) else None
            if failed:
                endpoint.note(failed)
            await self.journal.release(reservation, maybe_billed=failed.maybe_billed if failed else True)
            raise
        reply = replace(reply, seconds=time.monotonic() - sent_at, cost=endpoint.price.of_reply(reply))
        await self.journal.record(reservation, call, endpoint.name, request.messages(), reply)
        endpoint.limiter.increase()
        endpoint.limiter.latency = reply.seconds
        endpoint.replies += 1
        return reply

    def _forget(self, attempt: asyncio.Task[Reply]) -> None:
        self._in_flight.discard(attempt)
        if not attempt.cancelled():
            attempt.exception()  # After an interrupt nobody else looks, and asyncio would complain.


def most_at_once(model: str, config: ModelConfig, asked: int | None) -> int:
    return 1 if model.startswith("local:") else asked or config.concurrency or DEFAULT_CONCURRENCY


def _backend(model: str, config: ModelConfig, notify: Callable[[str], None], varied: Collection[str]) -> Backend:
    if model.startswith("local:"):
        from moot.models.local import LocalBackend

        return LocalBackend(model.removeprefix("local:"))
    from moot.models.provider import ProviderBackend

    return ProviderBackend(model, config, notify, varied)


def _allow_sockets(count: int) -> None:
    """Each call in flight holds one, and a shell's usual limit on open files is as low as 256."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < (wanted := count + _OTHER_FILES):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard))


def _cache_key(call: Call) -> str:
    """OpenAI routes by this, and one key serves about 15 requests a minute: so each seat, or each log, has its own."""
    return sha256(f"{call.subject} {call.seat}".encode()).hexdigest()[:16]


def _with_own_seed(model: str, request: Request, call: Call) -> Request:
    """Seats that shared a sampling seed would answer alike, and fake the conformity under study."""
    if "seed" not in request.settings and not model.startswith("local:"):
        return request
    key = repr((request.settings.get("seed", 0), call.subject, call.step, call.purpose, call.attempt))
    seed = int.from_bytes(sha256(key.encode()).digest()[:4]) >> 1
    return replace(request, settings={**request.settings, "seed": seed})
