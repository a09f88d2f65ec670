"""Shows a run's progress on standard error: live at a terminal, and a line now and then elsewhere."""

import asyncio
import signal
import sys
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from pathlib import Path
from threading import Event, Thread
from typing import Any, TypeVar, cast

import typer
from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from moot.cli import terminal
from moot.cli.terminal import dollars, err
from moot.errors import MootError
from moot.monitor import Monitor, Progress

_SECONDS_BETWEEN_LINES = 30
_live = ContextVar[Live | None]("live", default=None)

T = TypeVar("T")


class TerminalMonitor(Monitor):
    @property
    def can_ask(self) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty()

    def notify(self, text: str) -> None:
        terminal.notify(text)

    inform = notify

    def complain(self, text: str) -> None:
        terminal.complain(text)

    def ask(self, text: str) -> None:
        terminal.notify(text)
        typer.confirm("Go on?", abort=True, err=True)

    def wait(self, work: Coroutine[Any, Any, T], progress: Progress, store: Path) -> T:
        try:
            with _showing(progress):
                result = asyncio.run(_until_terminated(work))
        except (KeyboardInterrupt, asyncio.CancelledError):
            raise MootError(f"Interrupted. All that was done is in {store}; the same command resumes.") from None
        for problem, _ in progress.problems.most_common(10):
            terminal.notify(problem)
        return result


@contextmanager
def hidden() -> Iterator[None]:
    """Takes the live display off the terminal, which would otherwise draw over what is printed meanwhile."""
    if live := _live.get():
        live.stop()
    yield
    if live:
        live.start()


async def _until_terminated(work: Coroutine[Any, Any, T]) -> T:
    """SIGTERM cancels the work, as Ctrl-C does, so that the replies in flight are still stored."""
    loop, task = asyncio.get_running_loop(), cast(asyncio.Task[T], asyncio.current_task())
    before = signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
    try:
        return await work
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _showing(progress: Progress) -> Iterator[None]:
    started = time.monotonic()

    def line() -> Text:
        return Text(_describe(progress, time.monotonic() - started))

    def display() -> Group:
        return Group(ProgressBar(total=1, completed=progress.share_done, width=40), Text(), line())

    def log_until(done: Event) -> None:
        while not done.wait(_SECONDS_BETWEEN_LINES):
            err.print(line())

    if not progress.shown:
        yield
    elif err.is_terminal:
        with Live(get_renderable=display, console=err, transient=True, redirect_stdout=False) as live:
            token = _live.set(live)
            try:
                yield
            finally:
                _live.reset(token)
    else:
        done = Event()
        Thread(target=log_until, args=(done,), daemon=True).start()
        try:
            yield
        finally:
            done.set()
    if progress.episodes:
        err.print(line())


def _describe(progress: Progress, seconds: float) -> str:
    usage, parts = progress.usage, [f"{progress.complete:,} of {progress.episodes:,} {progress.unit}"]
    if usage.calls:
        cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
        parts += [f"{usage.calls:,} calls", f"{usage.tokens:,} tokens{cached}", f"cost {dollars(usage.cost)}"]
    if 0 < (done := progress.share_done) < 1:
        parts.append(f"about {timedelta(seconds=round(seconds * (1 - done) / done))} left")
    return ", ".join(parts)
