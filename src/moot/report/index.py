"""The viewer's index of a folder: what was read from each file, and each run's review.

It is only a cache, and lives in the user's cache folder, so that the logs' own folder is never written to.
"""

import json
import os
import pickle
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from moot.files import stamp_of
from moot.report.listing import PAGE, Listed, Query, Totals
from moot.report.packing import inert
from moot.safety import well_formed

ORDERS = {
    "newest": "changed DESC, sort_name",
    "oldest": "changed, sort_name",
    "name": "sort_name",
    "longest": "steps DESC, sort_name",
    "shortest": "steps, sort_name",
    "blamed": "blamed = '', blamed, sort_name",
}
_IN_SET = "number IN (SELECT run FROM members WHERE name = ?)"
_IN_LIST = "id IN (SELECT value FROM json_each(?))"
_UNUSED_SECONDS = 30 * 24 * 3600
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT, problem TEXT, companions_in BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS runs (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, file BLOB, version TEXT, verdict_key TEXT,
    changed REAL, name TEXT, sort_name TEXT, steps INT, blamed TEXT
);
CREATE TABLE IF NOT EXISTS reviews (run INTEGER PRIMARY KEY, listed BLOB);
CREATE TABLE IF NOT EXISTS members (name TEXT, run INT, PRIMARY KEY (name, run)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, version TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS unread ON files (path) WHERE problem != '';
CREATE INDEX IF NOT EXISTS with_companions ON files (companions_in) WHERE companions_in IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_file ON runs (file);
CREATE INDEX IF NOT EXISTS by_verdict ON runs (verdict_key);
CREATE INDEX IF NOT EXISTS by_time ON runs (changed DESC, sort_name);
"""


@dataclass
class IndexedFile:
    path: Path
    stamp: str
    problem: str = ""
    has_companions: bool = False
    runs: set[str] = field(default_factory=set)
    """The ids of all that it holds now."""


@dataclass(frozen=True)
class IndexedRun:
    file: Path
    version: str
    """Changes with the run's text, its outcome and its kept verdict."""
    verdict_key: str
    changed: float


class Index:
    """`totals` always counts exactly the runs in it. It is for one thread at a time."""

    def __init__(self, connection: sqlite3.Connection, totals: Totals) -> None:
        self._db, self.totals = connection, totals
        for (listed,) in self._db.execute("SELECT listed FROM reviews ORDER BY run"):
            totals.add(pickle.loads(listed))

    def commit(self) -> None:
        self._db.commit()

    def put_run(self, listed: Listed, run: IndexedRun) -> None:
        self._remove_run(listed.id)
        name = well_formed(listed.name).casefold()
        sort_name = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)
        for_sorting = (run.changed, name, sort_name, listed.steps, listed.blamed.casefold())
        values = (listed.id, os.fsencode(run.file), run.version, run.verdict_key, *for_sorting)
        number = self._db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
        self._db.executemany("INSERT INTO members VALUES (?, ?)", [(name, number) for name in listed.sets])
        self._db.execute("INSERT INTO reviews VALUES (?, ?)", (number, pickle.dumps(listed)))
        self.totals.add(listed)

    def put_file(self, file: IndexedFile) -> None:
        """Comes after the file's runs, so that work that was cut short is done again. With no stamp, it is gone."""
        path = os.fsencode(file.path)
        for id_ in self.versions(file.path).keys() - file.runs:
            self._remove_run(id_)
        if file.stamp:
            folder = os.fsencode(file.path.parent) if file.has_companions else None
            values = (path, file.stamp, inert(file.problem), folder)
            self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", values)
        else:
            self._db.execute("DELETE FROM files WHERE path = ?", (path,))

    def put_verdicts(self, versions: dict[str, str]) -> set[Path]:
        """Returns the files with a run whose kept verdict has changed, and marks them as unread."""
        before = self._db.execute("SELECT key, version FROM verdicts")
        keys = {key for key, _ in set(before) ^ versions.items()}
        files = {file for key in keys for file in self._paths("SELECT file FROM runs WHERE verdict_key = ?", key)}
        self.mark_unread(files)
        self._db.execute("DELETE FROM verdicts")
        self._db.executemany("INSERT INTO verdicts VALUES (?, ?)", versions.items())
        return files

    def mark_unread(self, files: Iterable[Path]) -> None:
        self._db.executemany("UPDATE files SET stamp = 'unread' WHERE path = ?", [(os.fsencode(f),) for f in files])

    def stamps(self, under: Path) -> dict[str, str]:
        """By their paths, those of this file, or of the files under this folder."""
        path, slash = os.fsencode(under), os.sep.encode()
        start = path.rstrip(slash) + slash if under != Path() else b""
        sql = "SELECT path, stamp FROM files WHERE path = ? OR path BETWEEN ? AND ?"
        return {os.fsdecode(path): stamp for path, stamp in self._db.execute(sql, (path, start, start + b"\xff" * 2))}

    def logs_with_companions(self, folder: Path, most: int = -1) -> list[Path]:
        """Those right in the folder whose format can span several files."""
        return self._paths("SELECT path FROM files WHERE companions_in = ? LIMIT ?", os.fsencode(folder), most)

    def problems(self) -> list[str]:
        return [problem for (problem,) in self._db.execute("SELECT problem FROM files WHERE problem != ''")]

    def versions(self, file: Path) -> dict[str, str]:
        """Of the file's runs, by id."""
        return dict(self._db.execute("SELECT id, version FROM runs WHERE file = ?", (os.fsencode(file),)))

    def run(self, id_: str) -> IndexedRun | None:
        row = self._db.execute("SELECT file, version, verdict_key, changed FROM runs WHERE id = ?", (id_,)).fetchone()
        return IndexedRun(Path(os.fsdecode(row[0])), *row[1:]) if row else None

    def listed(self, id_: str) -> Listed | None:
        row = self._db.execute("SELECT number FROM runs WHERE id = ?", (id_,)).fetchone()
        return self._listed(row[0]) if row else None

    def page(self, query: Query, groups: Mapping[str, list[str]] | None = None) -> tuple[list[Listed], int, int]:
        """The runs, how many there are on all pages, and the page's number, which is the nearest that exists."""
        tests, values = ["instr(name, ?)"], [query.name.casefold()]
        for name in query.sets:
            ids = (groups or {}).get(name)
            tests.append(_IN_SET if ids is None else _IN_LIST)
            values.append(name if ids is None else json.dumps(ids))
        chosen = f"FROM runs WHERE {' AND '.join(tests)}"
        ((total,),) = self._db.execute(f"SELECT count(*) {chosen}", values)
        page = max(1, min(query.page, -(-total // PAGE)))
        sql = f"SELECT number {chosen} ORDER BY {ORDERS[query.sort]} LIMIT {PAGE} OFFSET {(page - 1) * PAGE}"
        return [self._listed(number) for (number,) in self._db.execute(sql, values).fetchall()], total, page

    def _listed(self, number: int) -> Listed:
        ((data,),) = self._db.execute("SELECT listed FROM reviews WHERE run = ?", (number,))
        listed: Listed = pickle.loads(data)
        return listed

    def _remove_run(self, id_: str) -> None:
        for (number,) in self._db.execute("SELECT number FROM runs WHERE id = ?", (id_,)).fetchall():
            self.totals.remove(listed := self._listed(number))
            self._db.executemany("DELETE FROM members WHERE name = ? AND run = ?", [(n, number) for n in listed.sets])
            self._db.execute("DELETE FROM reviews WHERE run = ?", (number,))
            self._db.execute("DELETE FROM runs WHERE number = ?", (number,))

    def _paths(self, sql: str, *values: object) -> list[Path]:
        return [Path(os.fsdecode(path)) for (path,) in self._db.execute(sql, values)]


@contextmanager
def index_connection(identity: object, *, temporary: bool = False) -> Iterator[sqlite3.Connection]:
    """The index for these logs and options, and for Moot's code as it is now.

    Where the cache cannot be written, is damaged or is in another viewer's use, the index is a temporary one.
    """
    code = [stamp_of(file) for file in sorted(Path(__file__).parents[1].rglob("*")) if file.suffix in (".py", ".json")]
    path = user_cache_path("moot") / "indexes" / sha256(ascii((identity, code)).encode()).hexdigest()[:32]
    with ExitStack() as opened:
        if temporary:
            yield _connect("", opened)
            return
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            opened.enter_context(FileLock(f"{path}.lock", blocking=False, thread_local=False))
            path.touch(0o600)
            _remove_unused(path.parent)
            connection = _connect(path, opened)
        except (OSError, sqlite3.DatabaseError) as error:
            if isinstance(error, sqlite3.DatabaseError):
                path.unlink()
            connection = _connect("", opened)
        yield connection


def _connect(path: Path | str, opened: ExitStack) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False)
    opened.callback(connection.close)
    connection.executescript(_SCHEMA)
    if connection.execute("PRAGMA quick_check").fetchone() != ("ok",):
        raise sqlite3.DatabaseError
    return connection


def _remove_unused(folder: Path) -> None:
    for file in folder.iterdir():
        with suppress(OSError):
            if time.time() - file.with_name(file.name[:32]).stat().st_mtime > _UNUSED_SECONDS:
                for part in folder.glob(f"{file.name[:32]}*"):
                    part.unlink()
