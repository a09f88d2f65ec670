"""What a store has spent, and what it holds back for calls whose cost is not known."""

import math
import shlex
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from moot.store.database import Database

Hold = Literal["worst", "usual"]
"""What a lost call counts for: its worst case, or the most that a reply of its model has cost."""

_BATCHED = "id IN (SELECT reservation FROM batched_calls)"


@dataclass(frozen=True, slots=True)
class Spending:
    spent: float
    """On replies whose cost is known."""
    held: float
    """For lost calls, which may have been billed: those with no reply, or with no count of tokens."""
    lost_calls: int
    in_batches: float
    """The worst case of the calls in batches that are yet to be collected."""
    batched_calls: int
    hold: Hold


class Money:
    """A store's totals, which the journal keeps up as calls end."""

    def __init__(self, database: Database) -> None:
        self._db = database
        costs = list(database.query("SELECT model, total(cost), max(cost) FROM calls GROUP BY model"))
        self.spent: float = sum(total for _, total, _ in costs)
        self._dearest: dict[str, float] = {model: most for model, _, most in costs if most}
        chosen = database.one("SELECT value FROM preferences WHERE name = 'hold'")
        self.hold: Hold = "usual" if chosen and chosen[0] == "usual" else "worst"
        self._lost: dict[str, list[float]] = defaultdict(list)
        self.held = 0.0
        for model, dollars in database.query(f"SELECT model, dollars FROM reservations WHERE NOT {_BATCHED}"):
            self.lose(model, dollars or 0)
        sql = f"SELECT id, model, ifnull(dollars, 0) FROM reservations WHERE {_BATCHED}"
        self.batched: dict[int, tuple[str, float]] = {id_: (model, most) for id_, model, most in database.query(sql)}
        """The model and worst case of each reservation in a batch that this command is not waiting for."""
        self.in_batches = sum(dollars for _, dollars in self.batched.values())

    @property
    def total(self) -> float:
        return self.spent + self.held + self.in_batches

    def spending(self) -> Spending:
        lost = sum(map(len, self._lost.values()))
        return Spending(self.spent, self.held, lost, self.in_batches, len(self.batched), self.hold)

    def pay(self, model: str, dollars: float) -> None:
        self.spent += dollars
        if dollars > self._dearest.get(model, 0):
            self._dearest[model] = dollars
            if self.hold == "usual":
                self.held = self._held_as_usual()

    def lose(self, model: str, worst: float) -> None:
        if worst:
            self._lost[model].append(worst)
            self.held += min(worst, self._dearest.get(model, math.inf)) if self.hold == "usual" else worst

    def why_no_room(self, budget: float, dollars: float) -> str:
        """The message at the cap, with each way to go on."""
        now, command = self.spending(), f"moot spending {shlex.quote(str(self._db.path))}"
        parts, ways = [f"${now.spent:.4f} is spent"], ["Run again with a higher --budget to go on."]
        if now.held:
            parts.append(f"${now.held:.4f} is held for {now.lost_calls:,} lost call(s) that may have been billed")
            if self.hold == "worst" and (usual := self._held_as_usual()) < now.held:
                ways.append(
                    f"Or run `{command} --hold usual`, and then the same command. That shrinks the hold to "
                    f"${usual:.4f}: each lost call, now and later, counts as the dearest reply so far."
                )
            else:
                ways.append(f"Or run `{command} --release`, which frees the hold, and then the same command.")
        if now.in_batches:
            parts.append(f"${now.in_batches:.4f} is reserved for batches that are yet to be collected")
        used = f"The budget of ${budget:g} is used up: {', '.join(parts)}, and the next call could cost ${dollars:.4f}."
        return " ".join([used, *ways])

    def _held_as_usual(self) -> float:
        return sum(min(worst, self._dearest.get(m, math.inf)) for m, lost in self._lost.items() for worst in lost)


def change_holds(database: Database, hold: Hold | None, *, release: bool, forget_batches: bool) -> None:
    """The calls of a forgotten batch are lost ones, and are sent again when they are next needed."""
    with database.transaction() as db:
        if hold:
            db.execute("INSERT OR REPLACE INTO preferences VALUES ('hold', ?)", (hold,))
        if forget_batches:
            db.execute("DELETE FROM batched_calls")
        if release:
            db.execute(f"DELETE FROM reservations WHERE NOT {_BATCHED}")
