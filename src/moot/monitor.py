"""How long work reports to its caller: by warnings in a program, and on the terminal in a command."""

import asyncio
import warnings
from collections import Counter
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from moot.masking import mask_secrets
from moot.usage import Usage

T = TypeVar("T")


@dataclass
class Progress:
    """How far some work has come. The work writes it, and the display reads it."""

    episodes: int = 0
    complete: int = 0
    complete_before: int = 0
    under_way: dict[str, float] = field(default_factory=dict)
    """Roughly what share of each episode in play is done."""
    usage: Usage = field(default_factory=Usage)
    problems: Counter[str] = field(default_factory=Counter)
    """Why episodes were left unfinished."""
    unit: str = "episodes"
    shown: bool = True
    """False where the work writes to the terminal itself."""

    @property
    def share_done(self) -> float:
        """Of the work that this run began with."""
        done = self.complete - self.complete_before + sum(list(self.under_way.values()))
        return done / max(1, self.episodes - self.complete_before)


class Monitor:
    """For a program: it warns, shows no progress, and never asks."""

    @property
    def can_ask(self) -> bool:
        return False

    def notify(self, text: str) -> None:
        warnings.warn(mask_secrets(text), stacklevel=3)

    def inform(self, text: str) -> None:
        """News that a program can do without."""

    def complain(self, text: str) -> None:
        """A part of the work failed, and the rest goes on."""
        self.notify(text)

    def ask(self, text: str) -> None:
        """Where `can_ask`, stop the work unless the user agrees to it."""

    def wait(self, work: Coroutine[Any, Any, T], progress: Progress, store: Path) -> T:
        """Run the work on a loop of its own, since a notebook's is busy with the caller. An interrupt cancels it."""
        begun: Future[asyncio.Task[T]] = Future()

        async def run() -> T:
            begun.set_result(task := asyncio.ensure_future(work))
            return await task

        with ThreadPoolExecutor(1) as thread:
            finished = thread.submit(asyncio.run, run())
            try:
                result = result_of(finished)
            except KeyboardInterrupt:
                begun.result().get_loop().call_soon_threadsafe(begun.result().cancel)
                raise
        if (left := progress.episodes - progress.complete) and progress.problems:
            self.notify(" ".join([f"{left} {progress.unit} are unfinished.", *progress.problems]))
        return result


def result_of(future: Future[T]) -> T:
    """Waits so that Ctrl-C is heard. Once Polars is loaded, it no longer ends a wait that has no timeout."""
    while not future.done():
        wait([future], timeout=0.5)
    return future.result()


class QuietMonitor(Monitor):
    def notify(self, text: str) -> None:
        pass


_current: ContextVar[Monitor] = ContextVar("monitor")
_dry_run = ContextVar("dry_run", default=False)


def is_dry_run() -> bool:
    """Whether the work is only to be estimated: no model is called, and no store changes."""
    return _dry_run.get()


@contextmanager
def dry_running() -> Iterator[None]:
    token = _dry_run.set(True)
    try:
        yield
    finally:
        _dry_run.reset(token)


def monitor() -> Monitor:
    return _current.get(Monitor())


@contextmanager
def monitored_by(chosen: Monitor) -> Iterator[None]:
    token = _current.set(chosen)
    try:
        yield
    finally:
        _current.reset(token)
