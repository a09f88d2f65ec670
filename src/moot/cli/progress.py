"""Shows a run's progress on standard error: live at a terminal, and a line now and then elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from moot.cli.terminal import dollars, err
from moot.study.run.scheduler import Progress

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def showing(progress: Progress, *, live: bool = True) -> Iterator[None]:
    started = time.monotonic()

    def line() -> Text:
        return Text(_describe(progress, time.monotonic() - started))

    def display() -> Group:
        return Group(ProgressBar(total=1, completed=progress.share_done, width=40), Text(), line())

    def log_until(done: Event) -> None:
        while not done.wait(_SECONDS_BETWEEN_LINES):
            err.print(line())

    if not live:
        yield
    elif err.is_terminal:
        with Live(get_renderable=display, console=err, transient=True, redirect_stdout=False):
            yield
    else:
        done = Event()
        Thread(target=log_until, args=(done,), daemon=True).start()
        try:
            yield
        finally:
            done.set()
    err.print(line())


def _describe(progress: Progress, seconds: float) -> str:
    usage, parts = progress.usage, [f"{progress.complete:,} of {progress.episodes:,} {progress.unit}"]
    if usage.calls:
        tokens = usage.input_tokens + usage.output_tokens
        cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
        parts += [f"{usage.calls:,} calls", f"{tokens:,} tokens{cached}", f"cost {dollars(usage.cost)}"]
    if 0 < (done := progress.share_done) < 1:
        parts.append(f"about {timedelta(seconds=round(seconds * (1 - done) / done))} left")
    return ", ".join(parts)
