"""Keeps the index in step with the logs. Only files that changed are read, and only runs that changed are ranked."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from threading import Event, RLock

from moot.blame import kept
from moot.errors import InputError
from moot.files import stamp_of
from moot.readers import folders
from moot.report.index import Index, IndexedFile, IndexedRun
from moot.report.listing import id_of
from moot.report.logs import LogReport
from moot.runs.source import Run

_SECONDS_BETWEEN_COMMITS = 1.0
_COMPANION = "companion "
"""Starts the stamp of a file that is read as part of another."""


class Indexer:
    def __init__(self, report: LogReport, index: Index, stop: Event) -> None:
        self._report, self.index, self._stop = report, index, stop
        self.lock = RLock()
        """Held for any use of the index."""
        self.version = 0
        """Rises with every change to what a page would show."""
        self.files_left = 0
        self.seconds_of_walk = 0.0
        """The CPU time that the last walk of everything took."""
        self._verdicts: dict[str, str] = {}
        self._verdicts_stamp: str | None = None
        self._committed = time.monotonic()

    def differences(self, under: Path) -> dict[Path, tuple[str, str]]:
        """Walks a file or a folder. For each file that the index has wrong, its stamp there and its stamp now."""
        started, changed = time.thread_time(), {}
        with self.lock:
            known = self.index.stamps(under)
        for file, is_companion in self._files(under):
            if self._stop.is_set():
                return {}
            before, now = known.pop(str(file), ""), stamp_of(file)
            if before != (now := now and _COMPANION * is_companion + now):
                changed[file] = before, now
        if under == self._report.path:
            self.seconds_of_walk = time.thread_time() - started
        return changed | {Path(file): (before, "") for file, before in known.items()}

    def update(self, paths: set[Path] | None) -> None:
        """Take in the changes at these paths, or at any."""
        root, stale = self._report.path, self._newly_judged()
        walks = {root} if paths is None else self._walks_for(paths)
        outermost = (under for under in walks if walks.isdisjoint(under.parents))
        changes = {file: stamps for under in outermost for file, stamps in self.differences(under).items()}
        with self.lock:
            for file, (before, now) in changes.items():
                if before.startswith(_COMPANION) or now.startswith(_COMPANION):
                    stale |= self._owners(file)
            self.index.mark_unread(stale)
            for file, (_, now) in changes.items():
                if now and not now.startswith(_COMPANION):
                    stale.add(file)
                else:
                    stale.discard(file)
                    self.index.put_file(IndexedFile(file, now))
                    self._changed()
        if stale:
            self._read(sorted(stale, key=_changed_at, reverse=True))

    def _files(self, under: Path) -> Iterable[tuple[Path, bool]]:
        if under.is_dir():
            return folders.files_under(under)
        is_log = under.is_file() and (under == self._report.path or folders.is_log(under))
        return [(under, False)] if is_log else []

    def _walks_for(self, paths: set[Path]) -> set[Path]:
        """A log is looked at alone. Whether a file is part of another's run takes a walk from that one's folder."""
        walks, root = set(), self._report.path
        for path in (path for path in paths if folders.is_walked(path, root)):
            if path.is_file() and not folders.may_be_companion(path):
                walks.add(path)
                continue
            with self.lock:
                if path.exists() or self.index.stamps(path):
                    above = [folder for folder in path.parents if self.index.logs_with_companions(folder, most=1)]
                    walks.add(above[-1] if above else path.parent if path.is_file() else path)
        return walks

    def _owners(self, companion: Path) -> set[Path]:
        """The logs that may be read together with this file. A session's folder is named after it."""
        named = {folder.with_name(f"{folder.name}.jsonl") for folder in companion.parents if folder.name}
        return set(filter(self.index.stamps, named)) or {
            log for folder in companion.parents for log in self.index.logs_with_companions(folder)
        }

    def _newly_judged(self) -> set[Path]:
        store = self._report.verdicts
        if not store or (stamp := stamp_of(store)) == self._verdicts_stamp:
            return set()
        self._verdicts, self._verdicts_stamp = kept.versions_in(store), stamp
        with self.lock:
            return self.index.put_verdicts(self._verdicts)

    def _read(self, files: list[Path]) -> None:
        # Reviews lag behind reading, so each file waits here behind the runs that it holds.
        waiting: deque[IndexedRun | IndexedFile] = deque()
        self.files_left = len(files)
        try:
            for _, listed in self._report.listed(self._changed_runs(files, waiting)):
                with self.lock:
                    self._put_files(waiting)
                    run = waiting.popleft()
                    assert isinstance(run, IndexedRun)
                    self.index.put_run(listed, run)
                    self._changed()
            with self.lock:
                self._put_files(waiting)
        finally:
            with self.lock:
                self.files_left = 0
                self.version += 1
                self.index.commit()

    def _changed_runs(self, files: Iterable[Path], waiting: deque[IndexedRun | IndexedFile]) -> Iterator[Run]:
        for path in files:
            file, changed = IndexedFile(path, stamp_of(path)), _changed_at(path)
            with self.lock:
                versions = self.index.versions(path)
                self._put_files(waiting)
            for run in self._runs_in(file) if file.stamp else ():
                if self._stop.is_set():
                    return
                key = kept.key_of(run.trace)
                version = sha256(ascii((run, self._verdicts.get(key))).encode()).hexdigest()[:32]
                file.runs.add(id_ := id_of(run.trace.source))
                file.has_companions |= run.trace.format in folders.FORMATS_WITH_COMPANIONS
                if versions.get(id_) != version:
                    waiting.append(IndexedRun(path, version, key, changed))
                    yield run
            waiting.append(file)

    def _runs_in(self, file: IndexedFile) -> Iterator[Run]:
        try:
            yield from self._report.source.read(file.path)
        except (InputError, OSError) as error:
            file.problem = f"{file.path}: {error.strerror}." if isinstance(error, OSError) else str(error)

    def _put_files(self, waiting: deque[IndexedRun | IndexedFile]) -> None:
        while waiting and isinstance(file := waiting[0], IndexedFile):
            self.index.put_file(file)
            waiting.popleft()
            self.files_left -= 1
            self._changed()

    def _changed(self) -> None:
        self.version += 1
        if time.monotonic() - self._committed > _SECONDS_BETWEEN_COMMITS:
            self.index.commit()
            self._committed = time.monotonic()


def _changed_at(file: Path) -> float:
    """A store is written through its log, so the file's own time may be old."""
    times = [0.0]
    for path in (file, Path(f"{file}-wal")):
        try:
            times.append(path.stat().st_mtime)
        except OSError:
            break
    return max(times)
