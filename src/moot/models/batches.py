"""Makes calls through a provider's batch API: gathers them, submits them, and waits, across commands if need be."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_ai.exceptions import UserError
from pydantic_ai.models.batch import Batch, BatchRequest, BatchResult, EncodedBatchRequest

from moot.masking import is_live
from moot.models.attempts import AttemptError, backoff
from moot.models.batch_records import BatchedCall, BatchJournal, StoredBatch
from moot.models.calls import Call, ProviderFailure, Reply, Request
from moot.models.prices import Price
from moot.models.provider import ProviderBackend
from moot.models.translation import arguments_for, reply_from, settings_in
from moot.models.transport import Exchange, current_exchange

T = TypeVar("T")

_HANDLE = TypeAdapter(Batch)
_SECONDS_TO_GATHER = 0.2
_FIRST_POLL, _LONGEST_POLL = 0.5, 60
_CLOCK_SKEW = 600


@dataclass
class _Queued:
    call: Call
    encoded: EncodedBatchRequest
    reservation: int
    settings: str
    submitted: asyncio.Future[BatchedCall]


class Batcher:
    """One model's batches. A batch is stored before it is submitted, so a kill at any moment sends nothing twice."""

    def __init__(
        self, backend: ProviderBackend, journal: BatchJournal, price: Price, retries: int, notify: Callable[[str], None]
    ) -> None:
        self._backend, self._model, self._journal = backend, backend.model, journal
        self._price, self._retries, self._notify = price, retries, notify
        self._queue: list[_Queued] = []
        self._submitting: asyncio.Task[None] | None = None
        self._results: dict[int, asyncio.Task[dict[int, BatchResult]]] = {}
        self._most: int | None = None
        """Set once the account's queue has been found too small. Batches then go one at a time."""
        self._failures = 0
        self._headers: Mapping[str, str] = {}
        """Those last sent, whose keys are masked in results."""
        self._creating = asyncio.Lock()

    async def attempt(self, request: Request, call: Call) -> Reply:
        refused = self._backend.refused
        asked = BatchRequest(custom_id="unset", **arguments_for(self._model, request, refused))
        batched = self._journal.resume(call) or await self._enqueue(request, call, asked)
        try:
            result = (await asyncio.shield(self._collecting(batched.batch))).pop(batched.place, None)
        except ProviderFailure:
            self._journal.postpone(batched.reservation)
            raise
        try:
            reply = self._read(result, batched, asked, request, refused)
        except AttemptError as error:
            await self._journal.release(batched.reservation, maybe_billed=error.maybe_billed)
            raise
        reply = replace(reply, cost=self._price.of_reply(reply))
        await self._journal.record(batched.reservation, call, self._backend.name, request.messages(), reply)
        return reply

    async def close(self, seconds: float) -> None:
        """A batch that is on its way gets some seconds to arrive, so that its id is stored."""
        tasks = [task for task in (self._submitting, *self._results.values()) if task]
        try:
            async with asyncio.timeout(seconds), self._creating:
                pass
        except TimeoutError:
            pass
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            for queued in self._queue:
                await self._journal.release(queued.reservation, maybe_billed=False)

    async def _enqueue(self, request: Request, call: Call, asked: BatchRequest) -> BatchedCall:
        try:
            encoded = await self._model.batch_encode(asked)
        except UserError as error:
            raise AttemptError("change_settings", str(error).rstrip(".")) from None
        # The calls of stored batches are taken over first, so that the budget waits for the room that they free.
        await asyncio.sleep(0)
        reservation = await self._journal.reserve_unsent(self._backend.name, self._price.worst(request))
        submitted, settings = (
            asyncio.get_running_loop().create_future(),
            json.dumps(settings_in(json.loads(encoded.body))),
        )
        self._queue.append(queued := _Queued(call, encoded, reservation, settings, submitted))
        if self._submitting is None or self._submitting.done():
            self._submitting = asyncio.create_task(self._submit_all())
        return await queued.submitted

    async def _submit_all(self) -> None:
        part: list[_Queued] = []
        try:
            while self._queue:
                # The work has asked all that it can once the queue stops growing.
                gathered = 0
                while gathered < (gathered := len(self._queue)):
                    await asyncio.sleep(_SECONDS_TO_GATHER)
                if self._most and self._results:
                    await asyncio.wait(self._results.values())
                await self._submit(part := self._take())
        except Exception as error:
            for queued in (*part, *self._queue):
                if not queued.submitted.done():
                    queued.submitted.set_exception(error)

    def _take(self) -> list[_Queued]:
        """As many of the queue as one batch may hold."""
        most, room = self._most or self._model.batch_max_requests or 1, (self._model.batch_max_bytes or 0) * 0.9
        taken: list[_Queued] = []
        left: list[_Queued] = []
        for queued in self._queue:
            room -= self._model.batch_request_size(queued.encoded)
            fits = not taken or (len(taken) < most and room > 0 and queued.encoded.group == taken[0].encoded.group)
            (taken if fits else left).append(queued)
        self._queue = left
        return taken

    async def _submit(self, part: Sequence[_Queued]) -> None:
        # The library notes a hash of the key in the group, and needs none to collect.
        group = json.dumps(json.loads(part[0].encoded.group) | {"credential": ""})
        calls = [(each.call, each.reservation, each.settings) for each in part]
        stored = self._journal.add_batch(self._backend.name, group, calls)
        requests = [replace(each.encoded, custom_id=f"{stored.token}-{place}") for place, each in enumerate(part)]
        try:
            async with self._creating:
                batch = await self._try(lambda: self._model.batch_create(requests))
                self._journal.name_batch(stored.id, _HANDLE.dump_json(replace(batch, group=group)).decode())
            self._failures = 0
        except AttemptError as error:
            if error.remedy in ("retry", "slow_down"):
                self._failures += 1
                await asyncio.sleep(backoff(self._failures, error.wait))
            # After a cut connection or a server's error the batch may exist, and is looked for.
            if error.remedy != "retry":
                if too_large := error.remedy == "shorten" and len(part) > 1:
                    self._most = len(part) // 2
                for queued in part:
                    await self._journal.release(queued.reservation, maybe_billed=False)
                    if not queued.submitted.done():
                        queued.submitted.set_exception(replace(error, remedy="resend" if too_large else error.remedy))
                return
        self._collecting(stored.id)
        for place, queued in enumerate(part):
            if not queued.submitted.done():
                queued.submitted.set_result(BatchedCall(stored.id, place, queued.reservation, queued.settings))

    def _collecting(self, batch: int) -> asyncio.Task[dict[int, BatchResult]]:
        if batch not in self._results:
            self._results[batch] = asyncio.create_task(self._collect(self._journal.batch(batch)))
        return self._results[batch]

    async def _collect(self, stored: StoredBatch) -> dict[int, BatchResult]:
        """The batch's results by their place in it. There are none if it never reached the provider."""
        handles = [_HANDLE.validate_json(stored.handle)] if stored.handle else await self._persist(self._find, stored)
        for batch in handles:
            self._notify(
                f"Waiting for batch {batch.id}, of {stored.size:,} call(s) to {self._backend.name}. It may take up "
                "to a day. You can stop with Ctrl-C: the same command collects it later."
            )
            pause = _FIRST_POLL
            while (batch := await self._persist(self._model.batch_status, batch)).status != "ended":
                await asyncio.sleep(pause)
                pause = min(_LONGEST_POLL, pause * 1.5)
            results = await self._persist(self._model.batch_results, batch)
            ids = [result.custom_id.rpartition("-") for result in results]
            own = {int(id_[2]): result for id_, result in zip(ids, results, strict=True) if id_[0] == stored.token}
            if own or stored.handle:
                self._journal.name_batch(stored.id, _HANDLE.dump_json(batch).decode())
                return own
        return {}

    async def _find(self, stored: StoredBatch) -> list[Batch]:
        """The provider's batches that could be this one, whose id was never received."""
        client: Any = self._model.client  # type: ignore[attr-defined]
        is_anthropic, known, found = self._model.system == "anthropic", self._journal.batch_handles(), []
        known_ids = {_HANDLE.validate_json(handle).id for handle in known}
        async for listed in (client.beta.messages.batches if is_anthropic else client.batches).list(limit=100):
            created = listed.created_at.timestamp() if is_anthropic else listed.created_at
            if created < stored.started - _CLOCK_SKEW:
                break
            counts = listed.request_counts
            size = sum(counts.model_dump().values()) if is_anthropic else counts and counts.total
            # OpenAI counts a batch's requests only once it has validated them.
            if listed.id not in known_ids and (not size or size == stored.size):
                batch = Batch(
                    id=listed.id,
                    model_name=self._model.model_name,
                    provider_name=self._model.system,
                    group=stored.group,
                    status="in_progress",
                    created_at=datetime.fromtimestamp(created, UTC),
                    request_count=stored.size,
                )
                found.append(batch)
        return sorted(found, key=lambda batch: abs(batch.created_at.timestamp() - stored.started))

    def _read(
        self,
        result: BatchResult | None,
        batched: BatchedCall,
        asked: BatchRequest,
        request: Request,
        refused: frozenset[str],
    ) -> Reply:
        if result is None:
            arrived = bool(self._journal.batch(batched.batch).handle)
            reason = "its batch has no result for it" if arrived else "its batch did not reach the provider"
            raise AttemptError("retry", reason, maybe_billed=arrived)
        if result.status == "expired":
            raise AttemptError("retry", "its batch expired")
        if result.status == "canceled":
            raise AttemptError("give_up", "its batch was cancelled; the same command sends it again")
        exchange = Exchange(self._headers, batched.settings.encode())
        if result.status == "errored":
            self._check_validation(json.loads(result.body or "{}"), batched, exchange)
        else:
            exchange.status, exchange.body = 200, (result.body or "").encode()
        try:
            response = self._model.batch_decode(result, asked)
        except Exception as error:
            return self._backend.refusal_or_raise(error, exchange, request, refused)
        if response.finish_reason == "error":
            return self._backend.refusal_or_raise(None, exchange, request, refused)
        return reply_from(response, json.loads(batched.settings), [*filter(is_live, exchange.keys)])

    def _check_validation(self, line: Any, batched: BatchedCall, exchange: Exchange) -> None:
        """OpenAI fails a whole batch, having run none of it, for one bad line or for want of room in its queue."""
        if not (errors := isinstance(line.get("body"), dict) and line["body"].get("errors")):
            return
        reason = exchange.without_keys(f"its batch failed: {errors[0].get('message')}")
        if errors[0].get("code") == "token_limit_exceeded":
            size = self._journal.batch(batched.batch).size
            self._most = min(self._most or size, max(1, size // 2))
            raise AttemptError("resend" if size > 1 else "retry", reason)
        own = errors[0].get("line") in (None, batched.place + 1)
        raise AttemptError("give_up" if own else "retry", reason)

    async def _persist(self, action: Callable[[Any], Awaitable[T]], subject: Any) -> T:
        """Ask about a batch, with retries. If that fails, the batch stays stored for a later command."""
        started, failures = time.monotonic(), 0
        while True:
            try:
                return await self._try(lambda: action(subject))
            except AttemptError as error:
                if error.remedy not in ("retry", "slow_down") or failures >= self._retries:
                    raise ProviderFailure(
                        f"A batch of {self._backend.name} could not be collected in {time.monotonic() - started:.0f} s"
                        f": {error.reason}. The same command tries again. If the batch is gone for good, run "
                        "`moot spending STORE --forget-batches` first."
                    ) from None
                await asyncio.sleep(backoff(failures, error.wait))
                failures += 1

    async def _try(self, action: Callable[[], Awaitable[T]]) -> T:
        current_exchange.set(exchange := Exchange())
        try:
            async with asyncio.timeout(self._backend.timeout):
                return await action()
        except Exception as error:
            raise self._backend.failure(error, exchange, {}, 0) from None
        finally:
            self._headers = exchange.request_headers or self._headers
