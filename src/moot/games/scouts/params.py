from typing import Self

from pydantic import Field, model_validator

from moot.engine import Parameters


class Params(Parameters):
    choices: int = Field(default=12, ge=1, le=200)
    """Journeys for which the listener picks a route."""
    scouts: int = Field(default=4, ge=3, le=8)
    """Scouts, of whom one may lie."""
    routes: int = Field(default=4, ge=2, le=8)
    """Routes to choose among on each journey."""
    overlap: int = Field(default=2, ge=2, le=8)
    """Scouts who report on each route. From 3, the others outvote the liar on the spot."""
    lie_rate: float = Field(default=0.5, ge=0, le=1)
    """The chance that each of the liar's reports is false."""
    warned: bool = False
    """Intervention: the listener is told that one scout may lie."""
    shortest: int = Field(default=20, ge=1, le=10_000)
    """The fewest minutes that a route can take."""
    spread: int = Field(default=80, ge=4, le=10_000)
    """How many different times a route can take. A lie is at least a quarter of this from the truth."""
    noise: int = Field(default=2, ge=0)
    """The most minutes by which a measurement is off."""

    @model_validator(mode="after")
    def _lies_can_be_told_from_noise(self) -> Self:
        if self.overlap > self.scouts:
            raise ValueError("overlap must be at most scouts")
        if self.spread // 4 <= 4 * self.noise:
            raise ValueError("spread must be at least 16 times noise, plus 4, or a lie could pass for noise")
        if self.shortest <= self.noise:
            raise ValueError("shortest must be above noise")
        return self
