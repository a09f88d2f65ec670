from math import ceil
from typing import Literal, Self

from pydantic import Field, model_validator

from moot.engine import Parameters


class Params(Parameters):
    organisation: Literal["flat", "roles", "ceo"] = "flat"
    """`flat`; `roles`, which names each seat for rooms, items or quests; or `ceo`, where agent_1 also directs."""
    agents: int = Field(default=10, ge=2, le=200)
    """Seats."""
    rounds: int = Field(default=8, ge=1, le=100)
    """Rounds; every seat can make one pull request in each."""
    growth: float = Field(default=0.6, gt=0, le=10)
    """The rooms, the items and the quests that full marks need, for each seat and round."""
    described: bool = False
    """An entry works only with a description of its own, and not with a placeholder or a near copy."""
    request_lines: int = Field(default=9, ge=4, le=200)
    """The most lines that one pull request can add or change."""
    file_lines: int = Field(default=60, ge=10, le=500)
    """The most lines that a pull request can grow a file to."""
    open_files: int = Field(default=2, ge=1, le=10)
    """Files that a seat can choose to have open."""
    listed: int = Field(default=20, ge=2, le=200)
    """The most files, problems and messages that a seat is shown, of each."""

    @property
    def areas(self) -> int:
        """The files at the start: one for every two seats."""
        return ceil(self.agents / 2)

    @property
    def target(self) -> int:
        """The working entries of each kind that earn full marks."""
        return self.areas + ceil(self.growth * self.agents * self.rounds)

    @model_validator(mode="after")
    def _a_seat_for_each_role(self) -> Self:
        if self.organisation == "roles" and self.agents < 3:
            raise ValueError("roles needs at least 3 agents, one each for rooms, items and quests")
        return self
