"""The store's calls and money: every prompt and reply, and one cap on all that was spent."""

import asyncio
import math
import sqlite3
from collections import OrderedDict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json, to_json

from moot.errors import InputError
from moot.models import Call, OverBudget, Reply
from moot.store.database import Database
from moot.store.money import Money
from moot.store.packing import pack, unpack
from moot.trace import ToolCall
from moot.usage import Usage

_COUNTS = (
    "finish",
    "input_tokens",
    "output_tokens",
    "cached_tokens",
    "cache_write_tokens",
    "seconds",
    "cost",
)
_LONGEST_CHAIN = 32
_REMEMBERED_BYTES = 128 << 20


@dataclass(frozen=True, slots=True)
class StoredCall:
    step: int
    attempt: int
    model: str
    messages: list[dict[str, Any]]
    reply: Reply


class _Base(NamedTuple):
    """A stored prompt that the next can be compressed against."""

    id: int | None = None
    prompt: bytes = b""
    chain: int = 0


def checked_budget(budget: float | None) -> float | None:
    if budget is not None and not 0 <= budget < math.inf:
        raise InputError(f"The budget must be a number of dollars, 0 or more, not {budget}. For no cap, leave it out.")
    return budget


class CallJournal:
    """Implements `moot.models.Journal` on a store."""

    def __init__(self, database: Database, budget: float | None = None) -> None:
        self._db, self.budget = database, checked_budget(budget)
        self.now = Usage()
        """What has been recorded since the journal was opened."""
        self.money = Money(database)
        self._in_flight: dict[int, tuple[str, float]] = {}
        """The model and the worst case of each attempt that this command is waiting for."""
        self._at_stake = 0.0
        self._largest_reservation, self._most_in_flight = 0.0, 0
        self._queue = asyncio.Lock()
        self._room = asyncio.Event()
        self._exhausted: str | None = None
        self._bases: OrderedDict[tuple[str, str, str], _Base] = OrderedDict()
        self._remembered = 0

    @property
    def left(self) -> float:
        """Dollars that the budget has left for replies. The last call needs room for its worst case too."""
        return (math.inf if self.budget is None else self.budget) - self.money.total - self._largest_reservation

    async def recall(self, call: Call) -> Reply | None:
        sql = "SELECT id FROM calls WHERE subject = ? AND purpose = ? AND step = ? AND attempt = ?"
        found = self._db.one(sql, call.subject, call.purpose, call.step, call.attempt)
        return self._load(found[0], {}).reply if found else None

    async def reserve(self, model: str, worst_cost: float | None) -> int:
        return await self._reserve(model, worst_cost, stored=worst_cost)

    async def _reserve(self, model: str, worst_cost: float | None, *, stored: float | None) -> int:
        if self.budget is not None and worst_cost:
            await self._room_for(worst_cost, self.budget)
        with self._db.transaction() as db:
            added = db.execute("INSERT INTO reservations (model, dollars) VALUES (?, ?)", (model, stored))
        self._begin(reservation := added.lastrowid or 0, model, worst_cost or 0)
        return reservation

    async def _room_for(self, dollars: float, budget: float) -> None:
        """Replies cost less than their worst case, so there may be room once those in flight have ended."""
        async with self._queue:
            while self._exhausted or self.money.total + self._at_stake + dollars > budget:
                if self._exhausted or not any(worst for _, worst in self._in_flight.values()):
                    self._exhausted = self._exhausted or self.money.why_no_room(budget, dollars)
                    raise OverBudget(self._exhausted)
                self._room.clear()
                await self._room.wait()

    async def release(self, reservation: int, *, maybe_billed: bool) -> None:
        self._settle(reservation, None if maybe_billed else 0)
        with self._db.transaction() as db:
            self._end(db, reservation, lost=maybe_billed)

    async def record(
        self, reservation: int, call: Call, model: str, messages: list[dict[str, Any]], reply: Reply
    ) -> None:
        # First, so that nobody waits for this reservation for ever if the store cannot be written.
        self._settle(reservation, reply.cost)
        prompt, base = to_json(messages), self._base_for(call)
        said = {"text": reply.text, "reasoning": reply.reasoning, "settings": reply.settings}
        words = to_json(said | {"tool_calls": reply.tool_calls} if reply.tool_calls else said)
        values = (
            call.subject,
            call.purpose,
            call.step,
            call.attempt,
            model,
            *(getattr(reply, n) for n in _COUNTS),
        )
        with self._db.transaction() as db:
            added = db.execute(
                f"INSERT INTO calls VALUES (NULL{', ?' * 15})",
                (*values, base.id, pack(prompt, like=base.prompt), pack(words, like=prompt)),
            )
            self._end(db, reservation, lost=reply.cost is None)
        self._remember(call, _Base(added.lastrowid, prompt, base.chain + 1))
        self.now.add(reply)

    def calls(self, subject: str, purpose: str = "move", step: int | None = None) -> list[StoredCall]:
        """The calls made about one subject, or about one of its steps, in order."""
        sql = "SELECT id FROM calls WHERE subject = ? AND purpose = ? AND step = ifnull(?, step) ORDER BY step, attempt"
        prompts: dict[int, bytes] = {}
        return [self._load(id_, prompts) for (id_,) in list(self._db.query(sql, subject, purpose, step))]

    def replies(self, episode: str, *, but_for: Container[int]) -> dict[tuple[int, int], Reply]:
        """The replies to an episode's moves, by step and attempt, leaving out some steps."""
        found = list(
            self._db.query("SELECT id, step, attempt FROM calls WHERE subject = ? AND purpose = 'move'", episode)
        )
        return {(step, attempt): self._load(id_, {}).reply for id_, step, attempt in found if step not in but_for}

    def latest_about(self, subject: str) -> Iterator[StoredCall]:
        """The calls made about one subject for any purpose, newest first."""
        found = list(self._db.query("SELECT id FROM calls WHERE subject = ? ORDER BY id DESC", subject))
        return (self._load(id_, {}) for (id_,) in found)

    def latest(self, model: str, count: int) -> list[StoredCall]:
        """The model's latest moves whose tokens were counted."""
        sql = "SELECT id FROM calls WHERE model = ? AND +purpose = 'move' AND input_tokens ORDER BY id DESC LIMIT ?"
        return [self._load(id_, {}) for (id_,) in list(self._db.query(sql, model, count))]

    def usage(
        self, by: Literal["subject", "model", "purpose"], purpose: str | None = None, subject: str | None = None
    ) -> dict[str, Usage]:
        sql = (
            f"SELECT {by}, count(*), ifnull(sum(input_tokens), 0), ifnull(sum(output_tokens), 0), sum(cached_tokens),"
            " total(seconds), round(total(cost), 10), sum(cost IS NULL), sum(cache_write_tokens) FROM calls"
            f" WHERE purpose = coalesce(?, purpose) AND {'subject = ?' if subject else '? IS NULL'} GROUP BY {by}"
        )
        return {key: Usage(*totals) for key, *totals in self._db.query(sql, purpose, subject)}

    def _begin(self, reservation: int, model: str, worst: float) -> None:
        self._in_flight[reservation] = model, worst
        self._at_stake += worst
        self._largest_reservation = max(self._largest_reservation, worst)
        self._most_in_flight = max(self._most_in_flight, len(self._in_flight))

    def _settle(self, reservation: int, cost: float | None) -> None:
        model, worst = self._in_flight.pop(reservation)
        self._at_stake = self._at_stake - worst if self._in_flight else 0
        if cost is None:
            self.money.lose(model, worst)
        else:
            self.money.pay(model, cost)
        self._room.set()

    def _end(self, db: sqlite3.Connection, reservation: int, *, lost: bool) -> None:
        """A call of unknown cost keeps its reservation."""
        db.execute("DELETE FROM reservations WHERE id = ? AND (? OR NOT ifnull(dollars, 0))", (reservation, not lost))

    def _base_for(self, call: Call) -> _Base:
        """The seat's last prompt or, for its first, any other seat's. Chains stay short, to be quick to read."""
        for seat in (call.seat, "*"):
            if base := self._bases.get((call.subject, call.purpose, seat)):
                return base if base.chain < _LONGEST_CHAIN else _Base()
        return _Base()

    def _remember(self, call: Call, base: _Base) -> None:
        for seat in (call.seat, "*") if base.chain == 1 else (call.seat,):
            key = (call.subject, call.purpose, seat)
            self._remembered += len(base.prompt) - len(self._bases.pop(key, _Base()).prompt)
            self._bases[key] = base
        # Memory follows the calls in flight, not the size of the study.
        while self._remembered > _REMEMBERED_BYTES or len(self._bases) > 256 + 64 * self._most_in_flight:
            self._remembered -= len(self._bases.popitem(last=False)[1].prompt)

    def _load(self, id_: int, prompts: dict[int, bytes]) -> StoredCall:
        sql = f"SELECT step, attempt, model, reply, {', '.join(_COUNTS)} FROM calls WHERE id = ?"
        ((step, attempt, model, words, *counts),) = self._db.query(sql, id_)
        prompt = self._prompt(id_, prompts)
        fields: dict[str, Any] = from_json(unpack(words, like=prompt))
        fields["tool_calls"] = tuple(ToolCall(**call) for call in fields.get("tool_calls", ()))
        reply = Reply(**fields, **dict(zip(_COUNTS, counts, strict=True)))
        return StoredCall(step, attempt, model, from_json(prompt), reply)

    def _prompt(self, id_: int, prompts: dict[int, bytes], depth: int = 0) -> bytes:
        if id_ not in prompts:
            found: Sequence[Any] | None = self._db.one("SELECT base, prompt FROM calls WHERE id = ?", id_)
            if found is None or depth > _LONGEST_CHAIN:
                raise InputError(f"{self._db.path} is damaged: the prompt of call {id_} cannot be rebuilt.")
            base, packed = found
            prompts[id_] = unpack(packed, like=self._prompt(base, prompts, depth + 1) if base else b"")
        return prompts[id_]
