"""Spreads pure work over all cores, once there is enough of it to pay for starting them."""

import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_ALONE = 1.5
_SECONDS_A_CHUNK = 0.25


def map_on_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, in order and with flat memory. The function, items and results must pickle."""
    from loky import ProcessPoolExecutor, cpu_count

    cores, waiting = cpu_count(), iter(items)
    done, spent = 0, 0.0
    for item in waiting:
        started = time.perf_counter()
        result = work(item)
        done, spent = done + 1, spent + time.perf_counter() - started
        yield result
        if cores > 1 and spent > _SECONDS_ALONE:
            break
    size = max(1, int(_SECONDS_A_CHUNK * done / spent)) if spent else 1
    chunks = iter(lambda: list(islice(waiting, size)), [])
    first = list(islice(chunks, 3))
    if len(first) < 3:
        yield from map(work, chain(*first))
        return
    # The timeout lets workers end by themselves if this process is killed.
    pool = ProcessPoolExecutor(cores, timeout=10, initializer=_leave_interrupts_to_parent)
    running: deque[Future[list[Result]]] = deque()
    try:
        for chunk in chain(first, chunks):
            running.append(pool.submit(_map, work, chunk))
            if len(running) > 2 * cores:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        pool.shutdown(kill_workers=bool(running))


def _map(work: Callable[[Item], Result], chunk: list[Item]) -> list[Result]:
    return [work(item) for item in chunk]


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
