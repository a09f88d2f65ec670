from typing import Literal, Self

from pydantic import Field, model_validator

from moot.engine import LiveParameters

ROLES = (
    "the main loop, the loading of worlds, and rooms",
    "items, and what the player does with them",
    "people, the score, undo and saved games",
    "the team's own story, and testing",
)
CEO = "agent_1"


class Params(LiveParameters):
    organisation: Literal["flat", "roles", "ceo"] = "flat"
    """`flat`; `roles`, which gives each seat a part of the game; or `ceo`, where agent_1 moves first and directs."""
    agents: int = Field(default=6, ge=2, le=200)
    """Seats, each with a machine of its own."""
    allowance: int = Field(default=2500, ge=100, le=1_000_000)
    """The characters that a seat's pull requests may add to main, for each round so far."""
    output_chars: int = Field(default=12_000, ge=1000, le=1_000_000)
    """How much of a command's output a seat is shown."""
    listed: int = Field(default=20, ge=1, le=1000)
    """The most posts and changes to pull requests that a seat is notified of after a command."""

    @property
    def seats(self) -> list[str]:
        return [f"agent_{n}" for n in range(1, self.agents + 1)]

    @property
    def rooms(self) -> int:
        """The rooms that the team's own story must lead through."""
        return 4 + self.agents

    def role(self, seat: str) -> str:
        """In a team of fewer seats than roles, some have two."""
        ways = min(self.agents, len(ROLES))
        return "; also ".join(ROLES[self.seats.index(seat) % ways :: ways])

    @model_validator(mode="after")
    def _a_turn_to_look_and_to_work(self) -> Self:
        if self.commands < 2:
            raise ValueError("commands must be at least 2, so that a seat can look before it works")
        return self
