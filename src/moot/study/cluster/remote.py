"""The driver's side of one worker: the episodes that it has, and the money reserved for its calls."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from moot.engine import Recorded
from moot.errors import MootError
from moot.models import Call, Models, ProviderFailure, Reply
from moot.store import EpisodeRow, Finished
from moot.study.cluster.link import Link
from moot.study.run.seated import Save


class RemoteWorker:
    def __init__(self, link: Link, models: Models, notify: Callable[[str], None]) -> None:
        self._link, self._models, self._notify = link, models, notify
        self.playing: dict[str, tuple[asyncio.Future[Finished | Exception | None], Save]] = {}
        self.scripted = 0
        """How many of those are scripted."""
        self._asking: set[asyncio.Task[None]] = set()
        self._reserved: dict[int, str] = {}
        self._stopping = False

    async def play(
        self, row: EpisodeRow, stored: Sequence[Recorded], replies: Mapping[tuple[int, int], Reply], save: Save
    ) -> Finished | None:
        """The finished episode, or None if the worker was lost."""
        ended: asyncio.Future[Finished | Exception | None] = asyncio.get_running_loop().create_future()
        self.playing[row.id] = ended, save
        self._link.send("play", row, stored, replies)
        if isinstance(outcome := await ended, Exception):
            raise outcome
        return outcome

    async def handle(self, name: str, *arguments: Any) -> None:
        await getattr(self, f"_{name}")(*arguments)

    def stop(self) -> None:
        self._stopping = True
        for task in self._asking:
            task.cancel()
        self._link.end()

    async def disconnect(self, failure: Exception | None = None) -> None:
        """The worker is gone. Its calls in flight may have been billed, so they keep their reservations."""
        self.stop()
        for reservation in list(self._reserved):
            await self._release(reservation, True)
        for episode in list(self.playing):
            await self._ended(episode, failure, {})

    async def _reserve(self, request_id: int, model: str, worst_cost: float | None) -> None:
        # A task of its own: it may have to wait for budget that only later messages release.
        if not self._stopping:
            self._asking.add(task := asyncio.create_task(self._answer(request_id, model, worst_cost)))
            task.add_done_callback(self._asking.discard)

    async def _answer(self, request_id: int, model: str, worst_cost: float | None) -> None:
        endpoint = self._models.endpoint(model)
        await endpoint.limiter.enter()
        reservation = None
        try:
            if endpoint.stopped:
                raise ProviderFailure(endpoint.stopped)
            reservation = await self._models.journal.reserve(model, worst_cost)
            self._reserved[reservation] = model
            self._link.send("answer", request_id, reservation)
        except MootError as error:
            self._link.send("answer", request_id, error)
        finally:
            if reservation is None:
                endpoint.limiter.leave()

    async def _release(self, reservation: int, maybe_billed: bool) -> None:
        self._models.endpoint(self._reserved.pop(reservation)).limiter.leave()
        await self._models.journal.release(reservation, maybe_billed=maybe_billed)

    async def _record(
        self, reservation: int, call: Call, model: str, messages: list[dict[str, Any]], reply: Reply
    ) -> None:
        self._models.endpoint(self._reserved.pop(reservation)).limiter.leave()
        await self._models.journal.record(reservation, call, model, messages, reply)

    async def _save(self, episode: str, steps: Sequence[Recorded]) -> None:
        await self.playing[episode][1](episode, steps)

    async def _notice(self, text: str) -> None:
        self._notify(text)

    async def _ended(
        self, episode: str, outcome: Finished | Exception | None, stopped: Mapping[str, str | None]
    ) -> None:
        for model, reason in stopped.items():
            endpoint = self._models.endpoint(model)
            endpoint.stopped = endpoint.stopped or reason
        if not (ended := self.playing.pop(episode)[0]).cancelled():
            ended.set_result(outcome)
