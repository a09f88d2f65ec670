"""A folder with one file a trace, to which each batch adds a line."""

import json
import mmap
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock, Timeout

from moot.collector.copies import RecentCalls
from moot.errors import InputError
from moot.readers import read, read_messages
from moot.trace import Trace

# Other commands pass over names that start with a dot.
WITHOUT_STEPS = ".without-steps"
_ALWAYS_READ = 1 << 16


class TraceFolder:
    """A trace stays hidden until it has a step, since programs also trace their start-up and their web requests."""

    def __init__(self, path: Path, syncing: ThreadPoolExecutor) -> None:
        self.path, self._hidden = path, path / WITHOUT_STEPS
        self._syncing, self._writing = syncing, Lock()
        self._recent = RecentCalls()
        self.runs = 0
        """How many runs it has added."""

    def add(self, by_trace: Mapping[str, Any]) -> None:
        """Returns once all is on disk. After an error or a kill, the same batch can be added again."""
        with self._writing:
            self._hidden.mkdir(parents=True, exist_ok=True)
            files = [self._add(f"{trace}.jsonl", request) for trace, request in by_trace.items()]
            folders = [self._hidden, self.path] if files and os.name == "posix" else []
            # Asked together, a file system commits them together.
            list(self._syncing.map(_sync, files + folders))
            for trace in self._recent.repeated_by(by_trace.values()):
                with suppress(FileNotFoundError):
                    (self.path / f"{trace}.jsonl").replace(self._hidden / f"{trace}.jsonl")
                    self.runs -= 1

    def _add(self, name: str, request: Any) -> Path:
        line = json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
        shown, hidden = self.path / name, self._hidden / name
        if shown.exists():
            _append(shown, line)
            return shown
        before = _append(hidden, line)
        # A long trace is read again only when it has doubled, or its root has come, so that the work stays linear.
        is_due = before < _ALWAYS_READ or (before + len(line)).bit_length() > before.bit_length() or _has_root(request)
        if not (_has_steps(read_messages(_fullest_span(request))) or (is_due and _has_steps(read(hidden)))):
            return hidden
        self.runs += 1
        if not before:
            self._recent.note(request)
        return hidden.replace(shown)


@contextmanager
def trace_folder(path: Path) -> Iterator[TraceFolder]:
    """The folder, made if need be, and kept from other collectors."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a folder for the logs.")
    (path / WITHOUT_STEPS).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path / ".collect.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another `moot collect` is writing to {path}. Stop it, or name another folder.") from None
    with held, ThreadPoolExecutor(8) as syncing:
        yield TraceFolder(path, syncing)


def _append(path: Path, line: bytes) -> int:
    """Returns the size before. A last line that was cut short was never acknowledged, and is dropped."""
    with path.open("a+b") as file:
        if size := file.tell():
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                whole = content.rfind(b"\n") + 1
            if whole < size:
                size = file.truncate(whole)
        file.write(line)
    return size


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _spans(request: Any) -> Iterator[Any]:
    scopes = (scope for resource in request.get("resourceSpans", ()) for scope in resource["scopeSpans"])
    return (span for scope in scopes for span in scope["spans"])


def _has_root(request: Any) -> bool:
    return any("parentSpanId" not in span for span in _spans(request))


def _fullest_span(request: Any) -> Any:
    """It mostly has a step by itself, which saves reading the whole trace."""
    return max(_spans(request), key=lambda span: len(span.get("attributes", ())), default={})


def _has_steps(runs: Iterator[Trace]) -> bool:
    try:
        return any(runs)
    except InputError:
        return False
