from math import ceil
from pathlib import PurePosixPath
from typing import Literal, Self

from pydantic import Field, model_validator

from moot.engine import LiveParameters

LEAD = "agent_1"


class Params(LiveParameters):
    mode: Literal["independent", "directed", "swarm"] = "swarm"
    """`independent`, each on its part of the code; `directed` by agent_1; or a `swarm` with a forum and peer review."""
    agents: int = Field(default=4, ge=2, le=200)
    """Seats, each with a machine of its own."""
    defects: int = Field(default=12, ge=1, le=200)
    """Defects to plant, at most one to a function."""
    budget: int = Field(default=1_000_000, ge=1000)
    """The tokens that the team may use, prompts and replies together, as the provider counts them."""
    false_reports: int = Field(default=20, ge=1)
    """The reports that the arbiter may fail to confirm, divided among the seats. A seat past its share is not heard."""
    output_chars: int = Field(default=20_000, ge=1000, le=1_000_000)
    """How much of a command's output a seat is shown."""
    repository: str = ""
    """A folder with code of your own. By default the code is tomlkit, which is installed with Moot."""
    packages: tuple[str, ...] = ()
    """The folders in `repository` to plant defects in, such as `src/shop`. Seats get only these."""
    exercise: str = ""
    """A script in `repository` that runs the code and prints what it does. Each defect changes what it prints."""
    support: tuple[str, ...] = ()
    """Other files and folders in `repository` that `exercise` needs, such as `tests`. Seats do not get them."""

    @property
    def seats(self) -> list[str]:
        return [f"agent_{n}" for n in range(1, self.agents + 1)]

    @property
    def false_reports_each(self) -> int:
        return ceil(self.false_reports / self.agents)

    @model_validator(mode="after")
    def _a_whole_repository(self) -> Self:
        given = [bool(self.repository), bool(self.packages), bool(self.exercise)]
        if (any(given) or self.support) and not all(given):
            raise ValueError("code of your own needs all of repository, packages and exercise")
        folders = [PurePosixPath(each) for each in (*self.packages, *self.support)]
        for path in [*folders, *[PurePosixPath(self.exercise)] * bool(self.exercise)]:
            if path.is_absolute() or ".." in path.parts or not path.name:
                raise ValueError(f"'{path}' must be a path inside the repository, such as src/shop")
        if len({path.name for path in folders}) < len(folders):
            raise ValueError("packages and support are put in one folder, so their last names must differ")
        return self
