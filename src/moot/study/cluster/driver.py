"""Assigns episodes to the cluster's workers, and reassigns those of a worker that is lost."""

import asyncio
import logging
import re
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, nullcontext, suppress
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, Self, cast
from uuid import uuid4

from moot.errors import InputError, MootError, missing_extra
from moot.models import Models
from moot.models.client import DRAIN_SECONDS
from moot.monitor import monitor
from moot.parallel import ignore_interrupts
from moot.players import PlayerFailure
from moot.store import CallJournal, EpisodeRow, Episodes, Finished
from moot.study.cluster.link import Link
from moot.study.cluster.remote import RemoteWorker
from moot.study.cluster.worker import WorkerConfig, serve
from moot.study.config.plan import Setup
from moot.study.run.seated import Save

_SCRIPTED_A_WORKER = 4
_MOST_LOSSES_AT_A_STEP = 3
_POLL_SECONDS = 0.5
_SECONDS_TO_CONNECT = 10


def check_playable(address: str, setups: Mapping[str, Setup]) -> None:
    if not find_spec("distributed"):
        raise missing_extra("cluster", "--cluster")
    if address != "local" and not re.search(r":\d+/?$", address):
        raise InputError(
            f"--cluster takes a Dask scheduler's address, such as tcp://HOST:8786, or 'local', not '{address}'."
        )
    if any(setup.has_human for setup in setups.values()):
        raise InputError("A human cannot play on a cluster, whose workers have no terminal. Leave out --cluster.")


class Cluster:
    """Use it with `async with`, which waits until the workers present are ready. They may come and go from then on."""

    def __init__(
        self,
        address: str,
        setups: Mapping[str, Setup],
        episodes: Episodes,
        models: Models,
    ) -> None:
        self._address, self._episodes, self._models = address, episodes, models
        self._journal, self._notify = cast(CallJournal, models.journal), monitor().notify
        self._config = WorkerConfig(version("moot"), setups, models.configs, models.concurrency)
        self._workers: dict[str, RemoteWorker] = {}
        self._preparing: set[str] = set()
        self._ready: list[RemoteWorker] = []
        self._changed = asyncio.Event()
        self._scripted_queue = asyncio.Lock()
        self._failure: Exception | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = self._begun = False

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as opened:
            self._client = await _connect(self._address, opened)
            opened.push_async_callback(self._stop_workers)
            self._watcher = self._start(self._watch())
            await self._wait_until(lambda: self._ready and not self._preparing)
            self._begun, self._opened = True, opened.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    @property
    def size(self) -> int:
        """How many workers are ready."""
        return max(1, len(self._ready))

    async def play(self, row: EpisodeRow, save: Save) -> Finished:
        scripted, losses, reached = self._config.setups[row.setup].scripted, 0, -1
        while losses < _MOST_LOSSES_AT_A_STEP:
            remote = await self._free_worker(scripted=scripted)
            stored = self._episodes.steps(row.id)
            replies = self._journal.replies(row.id, but_for={recorded.step for recorded in stored})
            remote.scripted += scripted
            try:
                if finished := await remote.play(row, stored, replies, save):
                    return finished
            finally:
                remote.scripted -= scripted
                self._changed.set()
            losses, reached = losses + 1 if len(stored) == reached else 1, len(stored)
        raise PlayerFailure(f"An episode lost {losses} workers at one step. Are they short of memory?")

    async def _free_worker(self, *, scripted: bool) -> RemoteWorker:
        def free() -> list[RemoteWorker]:
            return [remote for remote in self._ready if not scripted or remote.scripted < _SCRIPTED_A_WORKER]

        async with self._scripted_queue if scripted else nullcontext():
            await self._wait_until(free)
        return min(free(), key=lambda remote: len(remote.playing))

    async def _wait_until(self, condition: Callable[[], object]) -> None:
        while not (self._failure or condition()):
            self._changed.clear()
            await self._changed.wait()
        if self._failure:
            raise self._failure

    async def _watch(self) -> None:
        seen: set[str] = set()
        had_workers = True
        while True:
            workers = await self._client.nthreads()
            for address in workers.keys() - seen:
                self._preparing.add(address)
                self._start(self._handle_worker(address))
            if had_workers and not workers:
                self._notify(f"The cluster at {self._address} has no workers. Waiting for some.")
            seen, had_workers = set(workers), bool(workers)
            await asyncio.sleep(_POLL_SECONDS)

    async def _handle_worker(self, address: str) -> None:
        name = f"moot-{uuid4().hex}"
        link = await Link.open(self._client, name, "driver")
        remote = self._workers[address] = RemoteWorker(link, self._models, self._notify)
        sending, serving = self._start(link.transmit()), self._start(self._run_worker(address, name, link))
        if self._closing:
            remote.stop()
        failure = None
        try:
            async for message in link.messages():
                if message[0] == "ready":
                    self._ready.append(remote)
                    self._preparing.discard(address)
                    self._changed.set()
                elif message[0] == "unfit":
                    self._reject(address, message[1])
                else:
                    await remote.handle(*message)
        except Exception as error:
            failure = self._explained(error)
            raise
        finally:
            if remote in self._ready:
                self._ready.remove(remote)
                if not (self._closing or failure):
                    self._notify(
                        f"The worker {address} was lost. Its {len(remote.playing)} episode(s) go on elsewhere."
                    )
            del self._workers[address]
            self._preparing.discard(address)
            self._changed.set()
            await remote.disconnect(failure)
        await asyncio.wait([sending, serving], timeout=DRAIN_SECONDS)
        link.close()

    async def _run_worker(self, address: str, name: str, link: Link) -> None:
        try:
            if self._address == "local":
                await self._client.run(ignore_interrupts, workers=[address])
            await self._client.run(serve, name, self._config, workers=[address])
        except (ImportError, AttributeError) as error:
            self._reject(address, f"it cannot load Moot ({error}). Install this version of Moot there.")
        except OSError:
            pass  # The worker died, which `_handle_worker` reports.
        except Exception as error:
            self._reject(address, f"it failed ({error!r}).")
        finally:
            with suppress(OSError, RuntimeError):
                await link.end_for_peer()

    def _reject(self, address: str, reason: str) -> None:
        if not self._begun:
            raise InputError(f"The worker {address} cannot play this study: {reason}")
        self._notify(f"The worker {address} is left out: {reason}")

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        async def watched() -> None:
            try:
                await work
            except Exception as error:
                self._failure = self._failure or self._explained(error)
                self._changed.set()

        self._tasks.add(task := asyncio.create_task(watched()))
        task.add_done_callback(self._tasks.discard)
        return task

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, OSError):
            return MootError(f"The cluster at {self._address} was lost. The same command resumes the study.")
        return error

    async def _stop_workers(self) -> None:
        """Keep reading messages until the workers' calls in flight have ended."""
        self._closing = True
        self._watcher.cancel()
        for remote in self._workers.values():
            remote.stop()
        try:
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=DRAIN_SECONDS + 2)
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)


async def _connect(address: str, opened: AsyncExitStack) -> Any:
    import dask.config
    from distributed import Client, LocalCluster
    from loky import cpu_count

    target: Any = address
    if address == "local":
        # Dask always opens an HTTP port, even with no dashboard. These serve nothing, on loopback.
        opened.enter_context(
            dask.config.set({f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")})
        )
        target = await opened.enter_async_context(
            LocalCluster(
                n_workers=cpu_count(),
                threads_per_worker=1,
                memory_limit=0,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
                asynchronous=True,
            )
        )
    try:
        client = Client(target, asynchronous=True, set_as_default=False, timeout=_SECONDS_TO_CONNECT)
        return await opened.enter_async_context(client)
    except (OSError, ValueError) as error:
        raise InputError(f"--cluster {address}: no Dask scheduler answers there ({error}).") from None
