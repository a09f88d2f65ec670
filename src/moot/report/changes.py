"""Tells which paths under a folder have changed, without walking it."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

from watchfiles import watch

_TICK = 0.5


def changes_in(path: Path, stop: Event) -> Iterator[set[Path] | None]:
    """The paths that changed, twice a second or more. None, as at the start, means that any may have.

    A lone file is not watched, since looking at it costs nothing.
    """
    while not stop.is_set():
        if path.is_dir():
            with suppress(OSError, RuntimeError):  # such as the system's limit on watches
                yield from _watched(path, stop)
        started = time.perf_counter()
        yield None
        stop.wait(max(_TICK, 5 * (time.perf_counter() - started)) if path.is_dir() else _TICK)


def _watched(folder: Path, stop: Event) -> Iterator[set[Path] | None]:
    """Ends when the folder is removed or replaced."""
    real, inode = folder.resolve(), folder.stat().st_ino
    events = watch(
        real,
        watch_filter=None,
        debounce=300,
        rust_timeout=int(_TICK * 1000),
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    with closing(events):
        for number, batch in enumerate(events):
            paths = {Path(path) for _, path in batch}
            if real in paths or folder.stat().st_ino != inode:
                return
            # The first walk waits for the watch to begin, so that nothing falls between them.
            yield {folder / path.relative_to(real) for path in paths if path.is_relative_to(real)} if number else None
