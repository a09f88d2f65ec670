"""Opens a store: checks that it is one, brings its format up to date, and allows one writer."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from filelock import BaseFileLock, FileLock, Timeout

from moot.errors import InputError, MootError
from moot.store.migrations import MIGRATIONS

APPLICATION_ID = int.from_bytes(b"Moot")
_CHANGES_WHAT_EXISTS = re.compile(r"(?:^|;)\s*(?!CREATE TABLE)\w")
_SECONDS_FOR_LOCK = 0.2  # `has_writer` holds it for an instant


def is_store(path: Path) -> bool:
    """Whether the path is meant as a store, rather than a log."""
    if path.suffix == ".moot" or not path.is_file():
        return path.suffix == ".moot"
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def has_writer(path: Path) -> bool:
    """Whether a command is writing to the store now."""
    lock = _lock_of(path)
    try:
        if Path(lock.lock_file).exists():
            lock.acquire(blocking=False)
            lock.release()
    except OSError as error:
        return isinstance(error, Timeout)
    return False


def _lock_of(path: Path) -> BaseFileLock:
    return FileLock(f"{path.resolve()}.lock", timeout=_SECONDS_FOR_LOCK, thread_local=False)


class Database:
    """A connection to a store. `write` needs the store to exist; `create` makes it if need be."""

    def __init__(self, path: Path, mode: Literal["read", "write", "create"] = "read") -> None:
        self.path = path
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a store. Name a file, such as {path / 'study.moot'}.")
        if mode != "create" and not path.exists():
            raise InputError(f"{path} does not exist. `moot run` makes a store.")
        with ExitStack() as opened:
            try:
                if mode == "create":
                    path.parent.mkdir(parents=True, exist_ok=True)
                self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
                opened.callback(self._connection.close)
                self._connection.execute("PRAGMA trusted_schema = OFF")
                lacking = MIGRATIONS[self._version(may_be_blank=mode == "create") :]
                if mode == "read" and not any(map(_CHANGES_WHAT_EXISTS.search, lacking)):
                    self._connection.executescript(";".join(lacking).replace("CREATE TABLE", "CREATE TEMP TABLE"))
                else:
                    self._become_writer(opened)
            except (sqlite3.Error, OSError) as error:
                raise self._unopenable(error) from error
            self._connection.execute(f"PRAGMA query_only = {mode == 'read'}")
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def query(self, sql: str, *values: Any) -> Iterator[tuple[Any, ...]]:
        try:
            # Not `yield from`, which would close an abandoned cursor after its connection.
            for row in self._connection.execute(sql, values):  # noqa: UP028
                yield row
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path} cannot be read: {error}.") from error

    def one(self, sql: str, *values: Any) -> Sequence[Any] | None:
        return next(self.query(sql, *values), None)

    def snapshot(self) -> None:
        """From the next query on, read the store as it is at that moment, whatever is written meanwhile."""
        self._connection.execute("BEGIN")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Atomic, even if the process is killed. Never await inside."""
        try:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection
        except sqlite3.OperationalError as error:
            raise MootError(
                f"{self.path} cannot be written: {error}. What was stored so far is safe. "
                "If the disk is full, make room and run the same command again."
            ) from error

    def _version(self, *, may_be_blank: bool) -> int:
        owner, version, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        # SQLite takes a file of one byte for an empty database.
        blank = may_be_blank and not (owner or version or tables) and self.path.stat().st_size != 1
        if owner != APPLICATION_ID and not blank:
            raise self._no_store()
        if version > len(MIGRATIONS):
            raise InputError(
                f"{self.path} was made by a newer version of Moot (format {version}; this one reads up to "
                f"{len(MIGRATIONS)}). Upgrade Moot. The store is unchanged."
            )
        return int(version)

    def _become_writer(self, opened: ExitStack) -> None:
        try:
            opened.enter_context(_lock_of(self.path))
        except Timeout:
            raise InputError(f"{self.path} is in use by another run. Wait for it, or choose another store.") from None
        # Free the pages of open steps, which take many times the space of a finished episode's.
        self._connection.execute("PRAGMA auto_vacuum = FULL")
        self._connection.execute("PRAGMA journal_mode = WAL")
        self._connection.execute("PRAGMA synchronous = NORMAL")
        version = self._version(may_be_blank=True)
        for number, migration in enumerate(MIGRATIONS[version:], version + 1):
            self._connection.executescript(
                f"BEGIN; {migration}; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}; COMMIT"
            )

    def _no_store(self) -> InputError:
        return InputError(f"{self.path} is not a Moot store. It is unchanged; name another file.")

    def _unopenable(self, error: Exception) -> InputError:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
            return self._no_store()
        return InputError(f"{self.path} cannot be opened as a store: {error}.")
