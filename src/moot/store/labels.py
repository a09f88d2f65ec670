"""The store's labels. Each model and prompt keeps its own, and results use those of the last one to label."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from moot.engine import Metrics, Tables
from moot.store.database import Database
from moot.store.packing import pack, unpack

_OF_THE_STUDY = "labeller = ? AND episode IN (SELECT episode FROM members)"
_USE = "UPDATE labellers SET last_used = (SELECT max(last_used) + 1 FROM labellers) WHERE id = ?"


@dataclass(frozen=True, slots=True)
class Labeller:
    """A model with one prompt, answering one of a game's questions."""

    game: str
    labelling: str
    model: str
    prompt: str
    """As JSON: the question's templates, the answer's schema, and the model's settings."""

    @property
    def id(self) -> str:
        return sha256(to_json([self.game, self.labelling, self.model, self.prompt])).hexdigest()[:12]

    @property
    def prompt_id(self) -> str:
        return sha256(self.prompt.encode()).hexdigest()[:8]

    def __str__(self) -> str:
        return f"{self.model} with prompt {self.prompt_id}"


class StoredLabel(NamedTuple):
    """An answer as JSON, or the fault that left none."""

    step: int
    answer: str | None
    fault: str | None


class Labels:
    def __init__(self, database: Database) -> None:
        self._db = database

    def labellers(self, game: str) -> list[Labeller]:
        """All that have labelled the game, the latest first."""
        sql = "SELECT game, labelling, model, prompt FROM labellers WHERE game = ? ORDER BY last_used DESC, rowid"
        return [Labeller(*row) for row in self._db.query(sql, game)]

    def use(self, labeller: Labeller) -> None:
        """Go back to a labeller's labels, if it has any."""
        with self._db.transaction() as db:
            db.execute(f"{_USE} AND last_used > 0", (labeller.id,))

    def save(
        self, labeller: Labeller, episode: str, labels: Sequence[StoredLabel], metrics: Metrics, tables: Tables
    ) -> None:
        """Keep all of an episode's labels. A labeller comes into use only once its model has answered."""
        id_, measured = labeller.id, to_json(metrics, inf_nan_mode="null").decode()
        with self._db.transaction() as db:
            db.execute(
                "INSERT OR IGNORE INTO labellers (id, game, labelling, model, prompt) VALUES (?, ?, ?, ?, ?)",
                (id_, labeller.game, labeller.labelling, labeller.model, labeller.prompt),
            )
            db.executemany("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", [(id_, episode, *label) for label in labels])
            packed = pack(to_json(tables, inf_nan_mode="null"))
            db.execute("INSERT INTO labelled VALUES (?, ?, ?, ?)", (id_, episode, measured, packed))
            if labels:
                db.execute(_USE, (id_,))

    def metrics(self, labeller: Labeller) -> dict[str, Metrics]:
        """The metrics of each of the study's episodes that the labeller has finished."""
        sql = f"SELECT episode, metrics FROM labelled WHERE {_OF_THE_STUDY}"
        return {episode: from_json(metrics) for episode, metrics in self._db.query(sql, labeller.id)}

    def tables(self, labeller: Labeller, episode: str) -> Tables:
        found = self._db.one("SELECT tables FROM labelled WHERE labeller = ? AND episode = ?", labeller.id, episode)
        return from_json(unpack(found[0])) if found else {}

    def answer(self, labeller: Labeller, episode: str, step: int) -> Any:
        """The label of one step as plain values, or None where it has none."""
        sql = "SELECT answer FROM labels WHERE labeller = ? AND episode = ? AND step = ? AND answer IS NOT NULL"
        found = self._db.one(sql, labeller.id, episode, step)
        return from_json(found[0]) if found else None

    def counts(self, labeller: Labeller) -> dict[str | None, int]:
        """How many of the study's steps had each fault. Those with a label count under None."""
        sql = f"SELECT fault, count(*) FROM labels WHERE {_OF_THE_STUDY} GROUP BY fault"
        return dict(self._db.query(sql, labeller.id))
