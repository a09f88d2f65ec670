"""A worker's side of a run: it plays the episodes that it is handed, and asks the driver before every call."""

import asyncio
import traceback
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from typing import Any

from moot.engine import LiveGame, Recorded
from moot.errors import InputError, MootError
from moot.masking import mask_secrets
from moot.models import Call, ModelConfig, Models, Reply
from moot.parallel import fewer_collections
from moot.store import EpisodeRow, Finished
from moot.study.cluster.link import Link
from moot.study.config.plan import Setup
from moot.study.run.checks import varied_settings
from moot.study.run.seated import SeatedGame


@dataclass(frozen=True)
class WorkerConfig:
    """All that a worker is told of a study. It holds no key."""

    version: str
    setups: Mapping[str, Setup]
    configs: Mapping[str, ModelConfig]
    concurrency: int | None


async def serve(name: str, config: WorkerConfig, dask_worker: Any) -> None:
    """Serve one run, on the worker's own event loop, until the driver ends the link."""
    from distributed import Client

    client = Client(
        dask_worker.scheduler.address, security=dask_worker.security, asynchronous=True, set_as_default=False
    )
    async with client:
        link = await Link.open(client, name, "worker")
        async with asyncio.TaskGroup() as group:
            group.create_task(link.transmit())
            with fewer_collections():
                await _Worker(link, config).work()
            link.end()
        link.close()


class _RemoteJournal:
    """Implements `moot.models.Journal`. Messages keep their order, so only a reservation waits for an answer."""

    def __init__(self, link: Link) -> None:
        self._link, self._request_ids = link, count()
        self._asked: dict[int, asyncio.Future[int]] = {}
        self.replies: dict[str, Mapping[tuple[int, int], Reply]] = {}
        """For each episode in play, what was paid for already, by step and attempt."""

    async def recall(self, call: Call) -> Reply | None:
        return self.replies[call.subject].get((call.step, call.attempt))

    async def reserve(self, model: str, worst_cost: float | None) -> int:
        request_id = next(self._request_ids)
        self._asked[request_id] = asyncio.get_running_loop().create_future()
        self._link.send("reserve", request_id, model, worst_cost)
        return await self._asked[request_id]

    def answer(self, request_id: int, reservation: int | MootError) -> None:
        answer = self._asked.pop(request_id)
        if isinstance(reservation, MootError):
            answer.set_exception(reservation)
        else:
            answer.set_result(reservation)

    async def release(self, reservation: int, *, maybe_billed: bool) -> None:
        self._link.send("release", reservation, maybe_billed)

    async def record(
        self, reservation: int, call: Call, model: str, messages: list[dict[str, Any]], reply: Reply
    ) -> None:
        self._link.send("record", reservation, call, model, messages, reply)


class _Worker:
    def __init__(self, link: Link, config: WorkerConfig) -> None:
        self._link, self._config, self._journal = link, config, _RemoteJournal(link)
        self._models = Models(
            self._journal, config.configs, concurrency=config.concurrency, notify=lambda text: link.send("notice", text)
        )
        self._models.varied = varied_settings(config.setups)
        self._seated_games: dict[str, SeatedGame] = {}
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
        if version("moot") != self._config.version:
            raise InputError(f"it has Moot {version('moot')}, and this machine has {self._config.version}.")
        for id_, setup in self._config.setups.items():
            self._seated_games[id_] = SeatedGame(setup)
            self._seated_games[id_].load_players(self._models)

    def _begin(self, row: EpisodeRow, stored: list[Recorded], replies: Mapping[tuple[int, int], Reply]) -> None:
        self._journal.replies[row.id] = replies
        self._playing.add(task := asyncio.create_task(self._play(row, stored)))
        task.add_done_callback(self._playing.discard)

    async def _play(self, row: EpisodeRow, stored: list[Recorded]) -> None:
        seated = self._seated_games[row.setup]
        outcome: Finished | Exception
        try:
            if seated.setup.scripted and not isinstance(seated.game, LiveGame):
                outcome = await asyncio.wrap_future(self._thread.submit(seated.play_scripted, row, stored))
            else:
                outcome = await seated.play(row, stored, self._models, self._save)
        except MootError as error:
            outcome = error
        except Exception:
            outcome = MootError(mask_secrets(f"Episode {row.id} failed on a worker:\n{traceback.format_exc()}"))
        del self._journal.replies[row.id]
        stopped = {model: self._models.endpoint(model).stopped for model in seated.setup.models}
        self._link.send("ended", row.id, outcome, stopped)

    async def _save(self, episode: str, steps: Sequence[Recorded]) -> None:
        self._link.send("save", episode, steps)
