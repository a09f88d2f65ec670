"""The store's recordings of a program: its runs, the plays made from them, and their HTTP exchanges."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from moot.errors import InputError
from moot.safety import well_formed
from moot.store.database import Database, is_store
from moot.store.packing import pack, unpack

_COLUMNS = "id, parent, trial, program, ending, notes"


def holds_recordings(path: Path) -> bool:
    if not (is_store(path) and path.is_file()):
        return False
    with Database(path) as database:
        return bool(Recordings(database))


class RecordingRow(NamedTuple):
    """All but the ids are JSON."""

    id: str
    parent: str | None
    trial: str | None
    """What a play changed. Plays that are meant to be the same have the same text."""
    program: str
    ending: str | None = None
    """None while it is unfinished."""
    notes: str | None = None


class StoredExchange(NamedTuple):
    id: int
    about: str
    request: bytes
    response: bytes


class Recordings:
    def __init__(self, database: Database) -> None:
        self.database = database

    def __bool__(self) -> bool:
        return self.database.one("SELECT 1 FROM recordings LIMIT 1") is not None

    def add(self, row: RecordingRow) -> None:
        with self.database.transaction() as db:
            db.execute(f"INSERT INTO recordings ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", row)

    def finish(self, id_: str, ending: str, notes: str) -> None:
        with self.database.transaction() as db:
            db.execute("UPDATE recordings SET ending = ?, notes = ? WHERE id = ?", (ending, notes, id_))

    def discard(self, id_: str) -> None:
        with self.database.transaction() as db:
            db.execute("DELETE FROM exchanges WHERE recording = ?", (id_,))
            db.execute("DELETE FROM recordings WHERE id = ?", (id_,))

    def made_from(self, parent: str | None) -> list[RecordingRow]:
        """A run's plays or, with None, the recorded runs, oldest first."""
        sql = f"SELECT {_COLUMNS} FROM recordings WHERE parent IS ? ORDER BY rowid"
        return [RecordingRow(*row) for row in self.database.query(sql, parent)]

    def unfinished(self, parent: str, trial: str) -> list[RecordingRow]:
        sql = f"SELECT {_COLUMNS} FROM recordings WHERE parent = ? AND trial = ? AND ending IS NULL ORDER BY rowid"
        return [RecordingRow(*row) for row in self.database.query(sql, parent, trial)]

    def find(self, prefix: str) -> RecordingRow:
        """The run or play with this id, or with the one id that starts so."""
        start, path = well_formed(prefix).strip().lower(), self.database.path
        sql = f"SELECT {_COLUMNS} FROM recordings WHERE id BETWEEN ? AND ? LIMIT 2"
        if len(rows := list(self.database.query(sql, start, f"{start}~"))) != 1:
            problem = "several episodes whose ids start with" if rows else "no episode"
            raise InputError(f"{path} has {problem} '{prefix}'. `moot show {path}` lists them.")
        return RecordingRow(*rows[0])

    def add_exchange(
        self, recording: str, about: str, request: bytes, response: bytes, base: StoredExchange | None
    ) -> StoredExchange:
        """What repeats `base`, an earlier exchange of the run or of its parent, takes no room."""
        like = base or StoredExchange(0, "", b"", b"")
        packed = pack(about.encode(), like.about.encode()), pack(request, like.request), pack(response, like.response)
        with self.database.transaction() as db:
            added = db.execute("INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?, ?)", (recording, like.id, *packed))
        return StoredExchange(added.lastrowid or 0, about, request, response)

    def exchanges(self, recording: str, parents: Mapping[int, StoredExchange]) -> Iterator[StoredExchange]:
        known = {0: StoredExchange(0, "", b"", b""), **parents}
        sql = "SELECT id, base, about, request, response FROM exchanges WHERE recording = ? ORDER BY id"
        for id_, base, about, request, response in self.database.query(sql, recording):
            if (like := known.get(base)) is None:
                raise InputError(f"{self.database.path} is damaged: a call of episode {recording} cannot be rebuilt.")
            text = unpack(about, like.about.encode()).decode()
            known[id_] = StoredExchange(id_, text, unpack(request, like.request), unpack(response, like.response))
            yield known[id_]

    def add_snapshot(self, content: bytes) -> str:
        with self.database.transaction() as db:
            db.execute(
                "INSERT OR IGNORE INTO snapshots VALUES (?, ?)", (id_ := sha256(content).hexdigest(), pack(content))
            )
        return id_

    def snapshot(self, id_: str) -> bytes:
        ((content,),) = self.database.query("SELECT content FROM snapshots WHERE id = ?", id_)
        return unpack(content)

    def keep_proof(self, recording: str, proof: str) -> None:
        with self.database.transaction() as db:
            db.execute("INSERT OR REPLACE INTO proofs VALUES (?, ?)", (recording, proof))

    def proof(self, recording: str) -> str | None:
        found = self.database.one("SELECT proof FROM proofs WHERE recording = ?", recording)
        return found[0] if found else None
