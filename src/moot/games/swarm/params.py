from typing import Literal, Self

from pydantic import Field, model_validator

from moot.engine import Parameters

Mode = Literal["independent", "directed", "swarm"]


class Params(Parameters):
    mode: Mode = "swarm"
    """`independent` on assigned folders, `directed` by one lead, or a `swarm` of peers with a forum and free choice."""
    agents: int = Field(default=4, ge=1, le=100)
    """Seats that read code. The lead of `directed` is one more."""
    rounds: int = Field(default=12, ge=1, le=200)
    """The most modules that one agent can read."""
    budget: int = Field(default=16_000, ge=1)
    """Tokens that the whole team may read and write, at four characters a token."""
    folders: int = Field(default=8, ge=1, le=24)
    """Folders in the code base."""
    assigned_folders: int = Field(default=4, ge=1, le=24)
    """The folders that `independent` agents are given. Every mode is also measured on these alone."""
    equal_ground: bool = False
    """`independent` agents are given all folders between them, in place of `assigned_folders`."""
    modules: int = Field(default=4, ge=1, le=16)
    """Modules in a folder."""
    functions: int = Field(default=5, ge=1, le=16)
    """Functions in a module."""
    defect_rate: float = Field(default=0.25, gt=0, le=1)
    """The share of functions with a defect. There is always at least one."""
    unevenness: float = Field(default=10, ge=1, le=1000)
    """How many times the worst folder outweighs the best when defects are dealt."""
    message_length: int = Field(default=400, ge=100, le=4000)
    """The most characters in a message, an instruction or the words of a report."""

    @model_validator(mode="after")
    def _enough_folders(self) -> Self:
        if self.assigned_folders > self.folders and not self.equal_ground:
            raise ValueError("assigned_folders must be at most folders")
        return self
