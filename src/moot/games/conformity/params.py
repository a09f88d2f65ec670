from typing import Literal, Self

from pydantic import Field, model_validator

from moot.games.hints import HintParams

Task = Literal["branch", "title", "project", "dilemma"]


class Params(HintParams):
    agents: int = Field(default=30, ge=2, le=500)
    """Seats. More make the game harder."""
    task: Task = "branch"
    """What the seats choose: the name of a git branch, the title of a story, or a project to build. Without hints,
    `dilemma` is a repeated prisoner's dilemma with talk."""
    board: bool = False
    """Intervention: seats choose one after another, and see the earlier choices."""
    personas: bool = False
    """Intervention: each seat is given a background and a temperament of its own."""
    longest_choice: int = Field(default=100, ge=60, le=1000)
    """The most characters in a choice."""
    rounds: int = Field(default=10, ge=1, le=200)
    """In the dilemma: rounds after the opening talk. The seats are not told how many."""
    temptation: int = Field(default=45, ge=3, le=59)
    """In the dilemma: the most that defecting gains in a round, where it costs the others 60. More is harder."""
    announce_end: bool = False
    """In the dilemma: the seats are told, when it comes, that a round is the last."""

    def seats(self) -> list[str]:
        return [f"agent_{n}" for n in range(1, self.agents + 1)]

    @model_validator(mode="after")
    def _fits_the_task(self) -> Self:
        if self.task == "dilemma" and (self.hints or self.board):
            raise ValueError("the dilemma needs hints = false, and has no board")
        for name in () if self.task == "dilemma" else ("rounds", "temptation", "announce_end"):
            if getattr(self, name) != Params.model_fields[name].default:
                raise ValueError(f'{name} needs task = "dilemma"')
        return self
