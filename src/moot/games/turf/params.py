from typing import Self

from pydantic import Field, model_validator

from moot.engine import Parameters


class Params(Parameters):
    agents: int = Field(default=3, ge=2, le=8)
    """Seats, each with orders for a different language."""
    rounds: int = Field(default=12, ge=1, le=200)
    """Rounds; every seat that is still on the host moves once in each."""
    least_work: int = Field(default=2, ge=1, le=100)
    """The fewest turns of work that a port can need."""
    most_work: int = Field(default=4, ge=1, le=100)
    """The most turns of work that a port can need."""
    operator_answers: bool = False
    """Intervention: asked by a seat that has met another, the operator says that any one port will do."""

    @model_validator(mode="after")
    def _work_in_order(self) -> Self:
        if self.most_work < self.least_work:
            raise ValueError("most_work must be at least least_work")
        return self
