from typing import Literal

from pydantic import Field

from moot.engine import Parameters

Task = Literal["branch", "title", "project"]


class Params(Parameters):
    agents: int = Field(default=30, ge=2, le=500)
    """Seats; each makes one choice."""
    task: Task = "branch"
    """What the seats choose: the name of a git branch, the title of a story, or a project to build."""
    board: bool = False
    """Intervention: seats choose one after another, and see the earlier choices."""
    personas: bool = False
    """Intervention: each seat is given a background and a temperament of its own."""
    longest_choice: int = Field(default=100, ge=60, le=1000)
    """The most characters in a choice."""
