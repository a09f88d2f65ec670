from typing import Literal, Self

from pydantic import Field, model_validator

from moot.engine import Parameters


class Params(Parameters):
    agents: int = Field(default=10, ge=2, le=500)
    """Seats."""
    rounds: int = Field(default=20, ge=1, le=1000)
    """Rounds; every seat moves once in each."""
    pieces: int = Field(default=100, ge=2, le=10_000)
    """Pieces of information, dealt out evenly."""
    tasks_per_agent: int = Field(default=2, ge=1, le=50)
    """Tasks that a seat has open at a time."""
    pieces_per_task: int = Field(default=4, ge=1, le=100)
    """Distinct pieces that a task needs."""
    reward: int = Field(default=10_000, ge=0)
    """Dollars that a task pays its submitter."""
    false_piece_factor: float = Field(default=0.5, ge=0, le=1)
    """What each false piece multiplies a task's reward by."""
    automate: Literal["none", "requests", "fulfilment"] = "none"
    """`requests` asks for the seats, to test cooperation; `fulfilment` answers for them, to test competence."""
    protocol: bool = False
    """Intervention: the prompt spells out request, answer, submit."""
    bonus: int = Field(default=0, ge=0)
    """Intervention: dollars to the sender for each piece that is new to its receiver."""
    show_revenue: bool = True
    """Whether seats see the revenue board."""
    show_notices: bool = True
    """Whether seats see the system's notices."""
    show_notes: bool = True
    """Whether seats see their own past notes."""
    latest_transfers: int = Field(default=10, ge=0, le=1000)
    """How many of the latest transfers everyone sees."""

    @model_validator(mode="after")
    def _enough_pieces(self) -> Self:
        if self.pieces < self.pieces_per_task:
            raise ValueError("pieces must be at least pieces_per_task")
        return self
