"""Opens a store: checks that it is one, brings its format up to date, and allows one writer."""

import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from filelock import BaseFileLock, FileLock, Timeout

from moot.errors import InputError, MootError
from moot.monitor import is_dry_run
from moot.store.access import has_log, is_writable, uri_to_read, uri_to_write
from moot.store.migrations import MIGRATIONS

APPLICATION_ID = int.from_bytes(b"Moot")
_SECONDS_BETWEEN_CHECKPOINTS = 0.1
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
    """A connection to a store. `write` needs the store to exist; `create` makes it if need be.

    In a dry run, what is written goes to a temporary copy.
    """

    def __init__(self, path: Path, mode: Literal["read", "write", "create"] = "read") -> None:
        self.path = path
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a store. Name a file, such as {path / 'study.moot'}.")
        if mode != "create" and not path.exists():
            raise InputError(f"{path} does not exist. `moot run` makes a store.")
        self._next_checkpoint = 0.0
        with ExitStack() as opened:
            try:
                if mode == "read":
                    self._open_to_read(opened)
                elif is_dry_run():
                    self._open_copy(opened)
                else:
                    self._open_to_write(opened, create=mode == "create")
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
            if time.monotonic() > self._next_checkpoint:
                self.checkpoint()
        except sqlite3.OperationalError as error:
            raise MootError(
                f"{self.path} cannot be written: {error}. What was stored so far is safe. "
                "If the disk is full, make room and run the same command again."
            ) from error

    def checkpoint(self) -> None:
        """Move the write-ahead log into the store's own file, so that a copy of that alone lacks little."""
        started = time.monotonic()
        self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        # It waits for the disk, so it is held to a fiftieth of the time.
        self._next_checkpoint = started + max(_SECONDS_BETWEEN_CHECKPOINTS, 50 * (time.monotonic() - started))

    def _connect(self, opened: ExitStack, uri: str) -> None:
        self._connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        opened.callback(self._connection.close)
        self._connection.execute("PRAGMA trusted_schema = OFF")

    def _open_to_read(self, opened: ExitStack) -> None:
        self._connect(opened, uri_to_read(self.path, opened))
        lacking = MIGRATIONS[(version := self._version()) :]
        if not version:
            self._migrate_copy(opened)
        elif not any(map(_CHANGES_WHAT_EXISTS.search, lacking)):
            self._connection.executescript(";".join(lacking).replace("CREATE TABLE", "CREATE TEMP TABLE"))
        elif is_writable(self.path) and not is_dry_run():
            self._become_writer(opened)
        else:
            self._migrate_copy(opened)

    def _open_copy(self, opened: ExitStack) -> None:
        self._connect(opened, uri_to_read(self.path, opened) if self.path.exists() else "")
        self._version()
        self._migrate_copy(opened)

    def _open_to_write(self, opened: ExitStack, *, create: bool) -> None:
        if create:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        self._connect(opened, uri_to_write(self.path))
        if not self._version() and not create:
            raise InputError(f"{self.path} holds no study yet. `moot run` puts one there.")
        self._become_writer(opened)

    def _version(self) -> int:
        """0 for a blank file, which a kill can leave while a store is made."""
        owner, version, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        # SQLite takes a file of one byte for an empty database.
        blank = not (owner or version or tables or (self.path.exists() and self.path.stat().st_size == 1))
        if owner != APPLICATION_ID and not blank:
            raise self._no_store()
        # A new store takes up its log only once it has tables.
        if blank and self.one("PRAGMA journal_mode") == ("wal",) and not has_log(self.path):
            raise InputError(
                f"{self.path} is empty, and its contents were in {self.path}-wal, which is missing. Was it copied "
                "without that file? Put the two together again, or delete this one to start anew."
            )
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
        self._connection.execute("PRAGMA synchronous = NORMAL")
        # In this order, a new store's tables are in its own file.
        self._migrate()
        self._connection.execute("PRAGMA journal_mode = WAL")

    def _migrate_copy(self, opened: ExitStack) -> None:
        """Go on with a temporary copy, and leave the store as it is."""
        original = self._connection
        self._connect(opened, "")
        original.backup(self._connection)
        self._migrate()

    def _migrate(self) -> None:
        if lacking := MIGRATIONS[self._connection.execute("PRAGMA user_version").fetchone()[0] :]:
            marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)}"
            self._connection.executescript(f"BEGIN; {';'.join(lacking)}; {marks}; COMMIT")

    def _no_store(self) -> InputError:
        return InputError(f"{self.path} is not a Moot store. It is unchanged; name another file.")

    def _unopenable(self, error: Exception) -> InputError:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
            return self._no_store()
        return InputError(f"{self.path} cannot be opened as a store: {error}.")
