"""A worker's side of a run: it plays the episodes that it is handed, and asks the driver before every call."""

import asyncio
import traceback
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from typing import Any

from moot.engine import Recorded
from moot.errors import InputError, MootError
from moot.masking import mask_secrets
from moot.models import Call, ModelConfig, Models, Reply
from moot.parallel import fewer_collections
from moot.store import EpisodeRow, Finished
from moot.study.cluster.link import Link
from moot.study.config.plan import Setup
from moot.study.run.seated import SeatedGame


@dataclass(frozen=True)
class Brief:
    """All that a worker is told of a study. It holds no key."""

    version: str
    setups: Mapping[str, Setup]
    configs: Mapping[str, ModelConfig]
    concurrency: int | None


async def attend(name: str, brief: Brief, dask_worker: Any) -> None:
    """Serve one run, on the worker's own event loop, until the driver hangs up."""
    from distributed import Client

    client = Client(
        dask_worker.scheduler.address, security=dask_worker.security, asynchronous=True, set_as_default=False
    )
    async with client:
        link = await Link.open(client, name, "worker")
        async with asyncio.TaskGroup() as group:
            group.create_task(link.transmit())
            with fewer_collections():
                await _Shift(link, brief).work()
            link.hang_up()
        link.close()


class _RemoteJournal:
    """Implements `moot.models.Journal`. Messages keep their order, so only a reservation waits for an answer."""

    def __init__(self, link: Link) -> None:
        self._link, self._tickets = link, count()
        self._asked: dict[int, asyncio.Future[int]] = {}
        self.replies: dict[str, Mapping[tuple[int, int], Reply]] = {}
        """For each episode in play, what was paid for already, by step and attempt."""

    async def recall(self, call: Call) -> Reply | None:
        return self.replies[call.subject].get((call.step, call.attempt))

    async def reserve(self, model: str, worst_cost: float | None) -> int:
        ticket = next(self._tickets)
        self._asked[ticket] = asyncio.get_running_loop().create_future()
        self._link.send("reserve", ticket, model, worst_cost)
        return await self._asked[ticket]

    def answer(self, ticket: int, reservation: int | MootError) -> None:
        answer = self._asked.pop(ticket)
        if isinstance(reservation, MootError):
            answer.set_exception(reservation)
        else:
            answer.set_result(reservation)

    async def release(self, reservation: int, *, maybe_billed: bool) -> None:
        self._link.send("release", reservation, maybe_billed)

    async def record(
        self, reservation: int, call: Call, model: str, messages: list[dict[str, str]], reply: Reply
    ) -> None:
        self._link.send("record", reservation, call, model, messages, reply)


class _Shift:
    def __init__(self, link: Link, brief: Brief) -> None:
        self._link, self._brief, self._journal = link, brief, _RemoteJournal(link)
        self._models = Models(
            self._journal, brief.configs, concurrency=brief.concurrency, notify=lambda text: link.send("notice", text)
        )
        self._tables: dict[str, SeatedGame] = {}
        self._playing: set[asyncio.Task[None]] = set()
        self._thread = ThreadPoolExecutor(1)

    async def work(self) -> None:
        async with self._models:
            try:
                await asyncio.to_thread(self._prepare)
            except MootError as error:
                self._link.send("unfit", str(error))
                return
            self._link.send("ready")
            try:
                async for name, *arguments in self._link.messages():
                    if name == "play":
                        self._begin(*arguments)
                    else:
                        self._journal.answer(*arguments)
            finally:
                self._thread.shutdown(wait=False, cancel_futures=True)
                for task in self._playing:
                    task.cancel()
                await asyncio.gather(*self._playing, return_exceptions=True)

    def _prepare(self) -> None:
        """Find what this machine lacks before it is handed any work."""
        if version("moot") != self._brief.version:
            raise InputError(f"it has Moot {version('moot')}, and this machine has {self._brief.version}.")
        for id_, setup in self._brief.setups.items():
            self._tables[id_] = SeatedGame(setup)
            self._tables[id_].load_players(self._models)

    def _begin(self, row: EpisodeRow, stored: list[Recorded], replies: Mapping[tuple[int, int], Reply]) -> None:
        self._journal.replies[row.id] = replies
        self._playing.add(task := asyncio.create_task(self._play(row, stored)))
        task.add_done_callback(self._playing.discard)

    async def _play(self, row: EpisodeRow, stored: list[Recorded]) -> None:
        table = self._tables[row.setup]
        outcome: Finished | Exception
        try:
            if table.setup.scripted:
                outcome = await asyncio.wrap_future(self._thread.submit(table.play_scripted, row, stored))
            else:
                outcome = await table.play(row, stored, self._models, self._save)
        except MootError as error:
            outcome = error
        except Exception:
            outcome = MootError(mask_secrets(f"Episode {row.id} failed on a worker:\n{traceback.format_exc()}"))
        del self._journal.replies[row.id]
        stopped = {model: self._models.endpoint(model).stopped for model in table.setup.models}
        self._link.send("ended", row.id, outcome, stopped)

    async def _save(self, episode: str, steps: Sequence[Recorded]) -> None:
        self._link.send("save", episode, steps)
