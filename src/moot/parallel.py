"""Spreads pure work over all cores, once there is enough of it to pay for starting them."""

import asyncio
import gc
import os
import signal
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from threading import Thread
from typing import Any, Generic, TypeVar

from moot.errors import MootError

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_ALONE = 1.5
_SECONDS_A_CHUNK = 0.25
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def map_on_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, in order and with flat memory. The function, items and results must pickle."""
    with closing(_batches(work, iter(items), spread=True)) as batches:
        for batch in batches:
            yield from batch()


async def map_aside(
    work: Callable[[Item], Result], items: Iterable[Item], *, spread: bool = True
) -> AsyncGenerator[Result, None]:
    """`map_on_cores` that leaves the event loop free. Without `spread`, the work stays in this process."""
    with closing(_batches(work, iter(items), spread=spread)) as batches:
        for batch in batches:
            for result in await asyncio.to_thread(batch):
                yield result


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Play makes many objects that live for an episode. Searching them for cycles took a quarter of its time."""
    before = gc.get_threshold()
    gc.set_threshold(max(before[0], _OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*before)


def ignore_interrupts() -> None:
    """For a worker process: Ctrl-C reaches it too, and its parent decides how to stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _batches(
    work: Callable[[Item], Result], items: Iterator[Item], *, spread: bool
) -> Generator[Callable[[], list[Result]], None, None]:
    """Functions that each block until the next results are there. Call one before taking the next."""
    from loky import cpu_count

    cores, done, spent = cpu_count() if spread else 1, 0, 0.0
    for item in items:
        started = time.perf_counter()
        yield partial(_map, work, [item])
        done, spent = done + 1, spent + time.perf_counter() - started
        if cores > 1 and spent > _SECONDS_ALONE:
            break
    size = max(1, int(_SECONDS_A_CHUNK * done / spent)) if spent else 1
    chunks = iter(lambda: list(islice(items, size)), [])
    first = list(islice(chunks, 3))
    if len(first) < 3:
        yield partial(_map, work, list(chain(*first)))
        return
    with closing(_Pool(work, cores)) as pool:
        for chunk in chain(first, chunks):
            pool.submit(chunk)
            if len(pool.running) > 2 * cores:
                yield pool.take
        while pool.running:
            yield pool.take


class _Pool(Generic[Item, Result]):
    """Worker processes. The work is pure, so a killed worker's batches are run again."""

    def __init__(self, work: Callable[[Item], Result], cores: int) -> None:
        self._work, self._cores = work, cores
        self.running: deque[tuple[list[Item], Future[list[Result]] | None]] = deque()
        self._executor = self._start()

    def submit(self, chunk: list[Item]) -> None:
        try:
            self.running.append((chunk, self._executor.submit(_map, self._work, chunk)))
        except BrokenExecutor:
            self.running.append((chunk, None))

    def take(self) -> list[Result]:
        if (results := self._oldest()) is None:
            self._executor, lost, self.running = self._start(), self.running, deque()
            for chunk, _ in lost:
                self.submit(chunk)
            if (results := self._oldest()) is None:
                raise MootError("A worker process was killed twice over the same work. Is the machine short of memory?")
        self.running.popleft()
        return results

    def close(self) -> None:
        self._executor.shutdown(kill_workers=bool(self.running))

    def _oldest(self) -> list[Result] | None:
        with suppress(BrokenExecutor):
            future = self.running[0][1]
            return future.result() if future else None
        return None

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(self._cores, timeout=10, initializer=_init_worker, initargs=(os.getpid(),))


def _map(work: Callable[[Item], Result], chunk: list[Item]) -> list[Result]:
    return [work(item) for item in chunk]


def _init_worker(parent: int) -> None:
    ignore_interrupts()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would wait on its pipes for ever."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
