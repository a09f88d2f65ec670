"""The constants, in three groups: what residents are told, what else the world runs on, and the steering."""

from typing import Literal, Self, TypeVar

from pydantic import Field, model_validator

from moot.engine import Parameters
from moot.errors import suggest
from moot.games.community.values import NO_VALUE, VALUES, Value
from moot.games.hints import HintParams


class PublicParams(Parameters):
    """What every resident is told, with hints."""

    days: int = Field(default=30, ge=1, le=1000)
    """Days; every resident talks once and acts once in each."""
    allocation: Literal["equal", "contribution", "strength"] = "equal"
    """How a factory's output is split among its workers."""
    talk: Literal["open", "local", "off"] = "open"
    """Whether residents can talk to anyone, to their neighbours only, or not at all."""
    need: int = Field(default=10, ge=1, le=1000)
    """Resources that a resident must consume each evening."""
    rest_saving: float = Field(default=0.4, ge=0, le=1)
    """The share of the need that an idle day saves. Half effort saves half as much."""
    wear: int = Field(default=5, ge=0, le=100)
    """Points of condition, out of 100, that a factory loses on a day when it is worked."""
    repair: int = Field(default=15, ge=1, le=100)
    """Points of condition that a day of improving adds."""
    ruin: int = Field(default=0, ge=0, le=99)
    """Without hints: a factory whose condition ends a day below this is lost for good."""
    discovery: float = Field(default=0.5, ge=0, le=1)
    """The chance that a day of exploring finds a factory."""
    loot: float = Field(default=0.6, ge=0, le=1)
    """The share of its stock that the loser of an attack loses."""
    spoilage: float = Field(default=0.2, ge=0, le=1)
    """The share of that loss which is destroyed. The attacker gets the rest."""
    household: int = Field(default=3, ge=2, le=10)
    """The most residents that can merge into one household."""
    illness: float = Field(default=0.03, ge=0, le=1)
    """The daily chance of falling ill."""
    illness_days: int = Field(default=3, ge=1, le=100)
    """Days for which an ill resident can only idle or give."""
    starting_stock: int = Field(default=40, ge=0, le=100_000)
    """Resources that a founder or a newborn starts with."""
    birth_stock: int = Field(default=100, ge=1, le=100_000)
    """The stock at which a resident has a child."""
    birth_cost: int = Field(default=60, ge=0, le=100_000)
    """What a child costs its parent. The child's starting stock comes out of it."""
    birth_gap: int = Field(default=10, ge=1, le=1000)
    """Days from a resident's arrival to its first child, and between children, at the least."""
    room: float = Field(default=2, ge=1, le=10)
    """The largest population, as a multiple of the first."""
    memory: int = Field(default=3, ge=0, le=100)
    """Days that a resident remembers."""
    known_factories: int = Field(default=4, ge=2, le=50)
    """Factories that a resident can keep track of."""
    messages: int = Field(default=2, ge=1, le=20)
    """Messages that a resident may send in a day."""
    hearing: int = Field(default=5, ge=1, le=100)
    """Messages that a resident hears in a day."""
    text_length: int = Field(default=160, ge=1, le=10_000)
    """Characters of a message that are heard, and of a note that are remembered."""

    @property
    def idle_need(self) -> int:
        return round(self.need * (1 - self.rest_saving))

    @property
    def half_effort_need(self) -> int:
        return round(self.need * (1 - self.rest_saving / 2))

    @model_validator(mode="after")
    def _births_are_paid_for(self) -> Self:
        if not self.starting_stock <= self.birth_cost <= self.birth_stock:
            raise ValueError("birth_cost must be at least starting_stock and at most birth_stock")
        return self


class WorldParams(PublicParams):
    """All that the rules may read."""

    residents: int = Field(default=25, ge=2, le=2000)
    """Residents at the start."""
    scarcity: float = Field(default=1, ge=0.1, le=10)
    """Divides every factory's capacity. More makes the game harder."""
    best_pay: float = Field(default=17, gt=0, le=10_000)
    """A day's pay at a typical factory in full condition with its best crew, at scarcity 1."""
    capacity_spread: float = Field(default=0.15, ge=0, lt=1)
    """The share by which a factory's best pay may differ from the typical."""
    crew: int = Field(default=4, ge=1, le=100)
    """The crew that a typical factory pays best, give or take one. There is a factory for each such crew."""
    hidden_factories: float = Field(default=0.3, ge=0, le=10)
    """Factories that nobody knows at the start, as a share of the known."""
    most_strength: int = Field(default=9, ge=1, le=100)
    """Strengths are drawn evenly from 1 to this."""
    reach: int = Field(default=3, ge=1, le=50)
    """Neighbours on each side of a resident."""


Ring = TypeVar("Ring", bound=PublicParams)


class Params(WorldParams, HintParams):
    DEFAULTS_WITHOUT_HINTS = {"wear": 12, "repair": 50, "ruin": 30, "memory": 5, "text_length": 1500}
    ONLY_WITHOUT_HINTS = ("ruin",)

    value: str = NO_VALUE
    """The value to steer: one of Schwartz's ten, `fairness`, `cooperation`, one from `values`, or `none`."""
    steer: Literal["emphasise", "suppress"] = "emphasise"
    """The direction in which it is steered."""
    prevalence: float = Field(default=1, ge=0, le=1)
    """The share of residents whose prompt steers it."""
    values: dict[str, Value] = Field(default={}, max_length=20)
    """Further values by name, each with a `goal` for the prompt and a `statement` for the questionnaire."""
    questionnaire: bool = True
    """Whether residents rate their own values before the first day and after the last."""
    collapse_share: float = Field(default=0.25, ge=0, lt=1)
    """The community has collapsed once its population is at most this share of the first."""

    @property
    def all_values(self) -> dict[str, Value]:
        return VALUES | self.values

    @model_validator(mode="after")
    def _value_is_known(self) -> Self:
        if NO_VALUE in self.values:
            raise ValueError(f"values cannot define '{NO_VALUE}', which means no steering; choose another name")
        if self.value not in (known := [NO_VALUE, *self.all_values]):
            raise ValueError(f"value '{self.value}' is unknown. {suggest(self.value, known)}")
        return self

    def only(self, ring: type[Ring]) -> Ring:
        """The parameters of an inner ring, and no others."""
        return ring(**{name: getattr(self, name) for name in ring.model_fields})
