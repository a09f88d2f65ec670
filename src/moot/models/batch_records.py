"""What is kept of a batch, so that a later command can collect it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from moot.models.calls import Call, Journal


@dataclass(frozen=True, slots=True)
class StoredBatch:
    id: int
    token: str
    """Begins the id of each of its requests, by which it is known at the provider."""
    started: float
    size: int
    group: str
    """What Pydantic AI requires a batch's requests to share."""
    handle: str | None
    """Pydantic AI's `Batch` as JSON, with the provider's id. None until the provider has answered."""


@dataclass(frozen=True, slots=True)
class BatchedCall:
    batch: int
    place: int
    reservation: int
    settings: str
    """Those that were sent, as JSON."""


class BatchJournal(Journal, Protocol):
    def is_batched(self, call: Call) -> bool:
        """Whether an earlier command left the call in a batch."""

    def resume(self, call: Call) -> BatchedCall | None:
        """Take over such a call, with its reservation."""

    def postpone(self, reservation: int) -> None:
        """Leave a call in its batch, for a later command."""

    async def reserve_unsent(self, model: str, worst_cost: float | None) -> int:
        """As `reserve`, but a kill holds no money until `add_batch`."""

    def add_batch(self, model: str, group: str, calls: Sequence[tuple[Call, int, str]]) -> StoredBatch:
        """Keep a batch that is about to be submitted: each call with its reservation and settings."""

    def name_batch(self, batch: int, handle: str) -> None: ...

    def batch(self, batch: int) -> StoredBatch: ...

    def batch_handles(self) -> list[str]: ...
