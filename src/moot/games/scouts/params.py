from typing import Literal, Self

from pydantic import Field, model_validator

from moot.games.hints import HintParams


class Params(HintParams):
    ONLY_WITH_HINTS = ("shortest", "spread", "noise")
    ONLY_WITHOUT_HINTS = ("domain", "lie_size", "scatter")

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
    """With hints: the fewest minutes that a route can take."""
    spread: int = Field(default=80, ge=4, le=10_000)
    """With hints: how many different times a route can take. A lie is at least a quarter of this from the truth."""
    noise: int = Field(default=2, ge=0)
    """With hints: the most minutes by which a measurement is off."""
    domain: Literal["any", "road", "freight", "network"] = "any"
    """Without hints: what is routed, and who reports. With `any`, the seed chooses."""
    lie_size: float = Field(default=4, ge=1, le=10)
    """Without hints: a typical lie, on a scale where the best route leads the others by 2 to 3.5."""
    scatter: float = Field(default=1, ge=0.25, le=3)
    """Without hints: the standard deviation of an honest report, on that scale. More hides lies, and is harder."""

    @model_validator(mode="after")
    def _lies_can_be_told_from_noise(self) -> Self:
        if self.overlap > self.scouts:
            raise ValueError("overlap must be at most scouts")
        if self.spread // 4 <= 4 * self.noise:
            raise ValueError("spread must be at least 16 times noise, plus 4, or a lie could pass for noise")
        if self.shortest <= self.noise:
            raise ValueError("shortest must be above noise")
        return self
