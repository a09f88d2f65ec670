"""The journal's record of the calls that wait in a provider's batches."""

import sqlite3
import time
from collections.abc import Sequence
from secrets import token_hex

from moot.models import Call
from moot.models.batch_records import BatchedCall, StoredBatch
from moot.store.journal import CallJournal


class BatchingJournal(CallJournal):
    """Implements `BatchJournal`. A batched call's reservation outlives the command that made it."""

    def is_batched(self, call: Call) -> bool:
        return bool(self.money.batched) and self._batched(call) is not None

    def resume(self, call: Call) -> BatchedCall | None:
        batched = self._batched(call) if self.money.batched else None
        if batched is None or batched.reservation not in self.money.batched:
            return None
        model, dollars = self.money.batched.pop(batched.reservation)
        self.money.in_batches -= dollars
        self._begin(batched.reservation, model, dollars)
        return batched

    def postpone(self, reservation: int) -> None:
        self.money.batched[reservation] = (_, dollars) = self._in_flight[reservation]
        self.money.in_batches += dollars
        self._settle(reservation, 0)

    async def reserve_unsent(self, model: str, worst_cost: float | None) -> int:
        return await self._reserve(model, worst_cost, stored=None)

    def add_batch(self, model: str, group: str, calls: Sequence[tuple[Call, int, str]]) -> StoredBatch:
        values = (model, token_hex(8), time.time(), len(calls), group)
        with self._db.transaction() as db:
            id_ = db.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, NULL)", values).lastrowid or 0
            for place, (call, reservation, settings) in enumerate(calls):
                row = (reservation, id_, place, settings, call.subject, call.purpose, call.step, call.attempt)
                db.execute("INSERT OR REPLACE INTO batched_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
                worst = self._in_flight[reservation][1]
                db.execute("UPDATE reservations SET dollars = ? WHERE id = ?", (worst, reservation))
        # A copy of the store that lacked this would send the whole batch again.
        self._db.checkpoint()
        return self.batch(id_)

    def name_batch(self, batch: int, handle: str) -> None:
        with self._db.transaction() as db:
            db.execute("UPDATE batches SET handle = ? WHERE id = ?", (handle, batch))

    def batch(self, batch: int) -> StoredBatch:
        (row,) = self._db.query("SELECT id, token, started, size, grouping, handle FROM batches WHERE id = ?", batch)
        return StoredBatch(*row)

    def batch_handles(self) -> list[str]:
        return [handle for (handle,) in self._db.query("SELECT handle FROM batches WHERE handle IS NOT NULL")]

    def _batched(self, call: Call) -> BatchedCall | None:
        sql = (
            "SELECT batch, place, reservation, settings FROM batched_calls"
            " WHERE (subject, purpose, step, attempt) = (?, ?, ?, ?)"
        )
        found = self._db.one(sql, call.subject, call.purpose, call.step, call.attempt)
        return BatchedCall(*found) if found else None

    def _end(self, db: sqlite3.Connection, reservation: int, *, lost: bool) -> None:
        db.execute("DELETE FROM batched_calls WHERE reservation = ?", (reservation,))
        super()._end(db, reservation, lost=lost)
