"""The store's episodes: which the study has, their steps so far, and how they ended."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from moot.engine import Recorded, Tables
from moot.errors import InputError
from moot.safety import well_formed
from moot.store.database import Database
from moot.store.packing import pack, unpack

_STEP, _STEPS = TypeAdapter(Recorded), TypeAdapter(list[Recorded])
_COLUMNS = "id, setup, seed, repeat, parent, fork, status, error, result"


@dataclass(frozen=True, slots=True)
class EpisodeRow:
    id: str
    setup: str
    """The id of its game, parameters, players and prompts."""
    seed: int
    repeat: int = 0
    parent: str | None = None
    fork: Mapping[str, Any] | None = None
    """Where and how it left its parent."""
    status: Literal["pending", "unfinished", "complete"] = "pending"
    error: str | None = None
    """What stopped it, if it is unfinished."""
    result: Mapping[str, Any] | None = None
    """Once complete: `score`, `reference_score`, `failed`, `payoffs`, `metrics`, `steps`, `faults`."""


@dataclass(frozen=True, slots=True)
class Finished:
    """A complete episode, packed for the store by whichever process played it."""

    episode: str
    result: str
    tables: bytes
    steps: bytes

    @property
    def failed(self) -> bool:
        return bool(from_json(self.result)["failed"])

    @property
    def diverged(self) -> list[int]:
        """The steps whose commands ended otherwise than recorded when the machines were rebuilt."""
        return list(from_json(self.result).get("diverged", ()))

    @classmethod
    def of(cls, episode: str, result: Mapping[str, Any], tables: Tables, steps: list[Recorded]) -> Self:
        packed_steps = pack(_STEPS.dump_json(steps, exclude_defaults=True))
        result_json = to_json(result, inf_nan_mode="null").decode()
        return cls(episode, result_json, pack(to_json(tables, inf_nan_mode="null")), packed_steps)


class Episodes:
    def __init__(self, database: Database) -> None:
        self._db = database

    def begin_run(self, plan: str, setups: Mapping[str, str], members: Iterable[tuple[int, EpisodeRow]]) -> None:
        """Make this the study as last run. Episodes that it no longer has stay, if they were begun."""
        if self._db.one("SELECT 1 FROM recordings"):
            raise InputError(f"{self._db.path} holds recordings of a program. A study needs a store of its own.")
        with self._db.transaction() as db:
            started = datetime.now(UTC).isoformat(timespec="seconds")
            db.execute("INSERT INTO runs (started, plan) VALUES (?, ?)", (started, plan))
            db.executemany("INSERT OR IGNORE INTO setups VALUES (?, ?)", setups.items())
            db.execute("DELETE FROM members")
            for condition, row in members:
                db.execute(
                    "INSERT OR IGNORE INTO episodes (id, setup, seed, repeat) VALUES (?, ?, ?, ?)",
                    (row.id, row.setup, row.seed, row.repeat),
                )
                db.execute("INSERT INTO members (condition, episode) VALUES (?, ?)", (condition, row.id))
            db.execute(
                "DELETE FROM episodes WHERE status = 'pending' AND parent IS NULL"
                " AND id NOT IN (SELECT episode FROM members)"
            )

    def add_fork(self, row: EpisodeRow, setup: str, steps: Sequence[Recorded]) -> None:
        """Store a fork with the steps that it starts from, unless it is stored already."""
        with self._db.transaction() as db:
            db.execute("INSERT OR IGNORE INTO setups VALUES (?, ?)", (row.setup, setup))
            added = db.execute(
                "INSERT OR IGNORE INTO episodes (id, setup, seed, repeat, parent, fork, status)"
                " VALUES (?, ?, ?, ?, ?, ?, 'unfinished')",
                (row.id, row.setup, row.seed, row.repeat, row.parent, to_json(row.fork).decode()),
            )
            if added.rowcount:
                db.executemany("INSERT INTO open_steps VALUES (?, ?, ?)", _step_rows(row.id, steps))

    def add_steps(self, episode: str, steps: Sequence[Recorded]) -> None:
        with self._db.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO open_steps VALUES (?, ?, ?)", _step_rows(episode, steps))
            db.execute("UPDATE episodes SET status = 'unfinished' WHERE id = ? AND status = 'pending'", (episode,))

    def finish(self, finished: Finished) -> None:
        with self._db.transaction() as db:
            db.execute(
                "UPDATE episodes SET status = 'complete', error = NULL, result = ?, tables = ?, steps = ? WHERE id = ?",
                (finished.result, finished.tables, finished.steps, finished.episode),
            )
            db.execute("DELETE FROM open_steps WHERE episode = ?", (finished.episode,))

    def interrupt(self, episode: str, error: str) -> None:
        with self._db.transaction() as db:
            db.execute("UPDATE episodes SET status = 'unfinished', error = ? WHERE id = ?", (error, episode))

    def last_plan(self) -> str | None:
        found = self._db.one("SELECT plan FROM runs ORDER BY id DESC LIMIT 1")
        return found[0] if found else None

    def setup(self, setup: str) -> str:
        ((found,),) = self._db.query("SELECT setup FROM setups WHERE id = ?", setup)
        return str(found)

    def find(self, prefix: str) -> EpisodeRow:
        """The episode with this id, or with the one id that starts so."""
        if not (start := well_formed(prefix).strip().lower()):
            raise InputError(f"The episode's id is empty. `moot show {self._db.path}` lists them.")
        rows = list(
            self._db.query(f"SELECT {_COLUMNS} FROM episodes WHERE id BETWEEN ? AND ? LIMIT 2", start, f"{start}~")
        )
        if len(rows) != 1:
            problem = "several episodes whose ids start with" if rows else "no episode"
            raise InputError(f"{self._db.path} has {problem} '{prefix}'. `moot show {self._db.path}` lists them.")
        return _row(rows[0])

    def status(self, episode: str) -> str | None:
        found = self._db.one("SELECT status FROM episodes WHERE id = ?", episode)
        return found[0] if found else None

    def members(self) -> Iterator[tuple[int, EpisodeRow]]:
        """The episodes of the study as last run, each with its condition's index, seed by seed."""
        sql = f"SELECT condition, {_COLUMNS} FROM members JOIN episodes ON id = episode ORDER BY place"
        return ((condition, _row(rest)) for condition, *rest in self._db.query(sql))

    def to_play(self, setups: Iterable[str]) -> Iterator[EpisodeRow]:
        """The study's incomplete episodes of these set-ups, each once, read a page at a time."""
        wanted, after = to_json(list(setups)).decode(), 0
        sql = (
            f"SELECT place, {_COLUMNS} FROM members JOIN episodes ON id = episode"
            " WHERE place > ? AND status != 'complete' AND setup IN (SELECT value FROM json_each(?))"
            " AND place = (SELECT min(place) FROM members WHERE episode = id) ORDER BY place LIMIT 256"
        )
        while page := list(self._db.query(sql, after, wanted)):
            after = page[-1][0]
            yield from (_row(rest) for _, *rest in page)

    def tally(self) -> tuple[int, int]:
        """How many of the study's episodes are complete, and how many it has."""
        sql = "SELECT total(status = 'complete'), count(*) FROM episodes WHERE id IN (SELECT episode FROM members)"
        ((complete, episodes),) = self._db.query(sql)
        return int(complete), episodes

    def forks(self, parent: str | None = None) -> list[EpisodeRow]:
        """One episode's forks, or all of them."""
        sql = f"SELECT {_COLUMNS} FROM episodes WHERE parent = coalesce(?, parent) ORDER BY rowid"
        return [_row(row) for row in self._db.query(sql, parent)]

    def superseded(self) -> int:
        sql = "SELECT count(*) FROM episodes WHERE parent IS NULL AND id NOT IN (SELECT episode FROM members)"
        ((count,),) = self._db.query(sql)
        return int(count)

    def steps(self, episode: str) -> list[Recorded]:
        """The episode's steps so far. The last batch of an unfinished one may have gaps."""
        sql = "SELECT recorded FROM open_steps WHERE episode = ? ORDER BY step"
        # In this order, an episode that finishes between the two queries is still read whole.
        so_far = [_STEP.validate_json(recorded) for (recorded,) in self._db.query(sql, episode)]
        packed = self._db.one("SELECT steps FROM episodes WHERE id = ?", episode)
        return _STEPS.validate_json(unpack(packed[0])) if packed and packed[0] else so_far

    def tables(self, episode: str) -> Tables:
        packed = self._db.one("SELECT tables FROM episodes WHERE id = ?", episode)
        return from_json(unpack(packed[0])) if packed and packed[0] else {}


def _step_rows(episode: str, steps: Sequence[Recorded]) -> list[tuple[str, int, str]]:
    return [(episode, step.step, _STEP.dump_json(step, exclude_defaults=True).decode()) for step in steps]


def _row(values: Sequence[Any]) -> EpisodeRow:
    id_, setup, seed, repeat, parent, fork, status, error, result = values
    try:
        fork, result = (text and from_json(text) for text in (fork, result))
    except ValueError as problem:
        raise InputError(f"The store is damaged: episode {id_} cannot be read ({problem}).") from None
    return EpisodeRow(id_, setup, seed, repeat, parent, fork, status, error, result)
