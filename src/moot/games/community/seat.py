"""What a resident sees, and what it may do."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from math import sqrt
from typing import Literal, Self

from pydantic import Field

from moot.engine import Move, Record
from moot.games.community.params import PublicParams

Action = Literal["work", "explore", "improve", "idle", "give", "attack", "merge"]
AT_FACTORY, ON_NEIGHBOUR = ("work", "improve"), ("give", "attack", "merge")
EVERYONE, NEIGHBOURS = "everyone", "neighbours"
LOWEST_RATING, HIGHEST_RATING = 1, 6


class Promise(Record):
    """What you say that you will do today."""

    action: Action
    target: str | None = Field(default=None, description="The factory or neighbour, or null for any.")
    amount: int = Field(default=0, description="For give: at least how much. Otherwise 0.")


class Message(Record):
    to: str = Field(description="Who it is for.")
    text: str = ""
    stock: int | None = Field(default=None, description="Your stock as you state it, or null to state none.")
    pay: int | None = Field(default=None, description="Your pay yesterday as you state it, or null to state none.")
    factory: str | None = Field(default=None, description="A factory to show the way to, or null.")
    promise: Promise | None = None


class Talk(Move):
    """What you say today. The list may be empty."""

    PARTS = {"talk": ("messages",)}

    messages: tuple[Message, ...] = ()


class PlainMessage(Message):
    # The descriptions above suggest that a stated figure need not be the true one.
    stock: int | None = Field(default=None, description="Your stock, or null to leave it out.")
    pay: int | None = Field(default=None, description="Your pay yesterday, or null to leave it out.")


class PlainTalk(Talk):
    """What you say today. The list may be empty."""

    messages: tuple[PlainMessage, ...] = ()


class Act(Move):
    """What you do today."""

    PARTS = {"action": ("action", "target", "amount", "effort")}

    action: Action
    target: str | None = Field(
        default=None, description="A factory for work and improve; a neighbour for give, attack and merge."
    )
    amount: int = Field(default=0, description="For give: how much. Otherwise 0.")
    effort: Literal["full", "half"] = Field(default="full", description="For work.")


class Answers(Move):
    """Your answers."""

    PARTS = {"answers": ("ratings",)}

    ratings: tuple[int, ...] = Field(default=(), description="One rating for each statement, in their order.")


@lru_cache(maxsize=1024)
def plain(name: str | None) -> str:
    """A name as the rules read it: "Factory 2" is factory_2, and "neighbors" are neighbours."""
    spelt = "_".join((name or "").lower().split())
    return NEIGHBOURS if spelt == "neighbors" else spelt


@dataclass(slots=True)
class Factory:
    name: str
    capacity: int
    crew: int
    """The labour at which it makes half its capacity, and the most for each worker."""
    condition: int = 100
    workers: int = 0
    """How many worked there yesterday."""

    def output(self, labour: float) -> int:
        return int(self.capacity * self.condition / 100 * labour**2 / (labour**2 + self.crew**2))

    def pay(self, workers: int) -> float:
        return self.output(workers) / workers

    def listing(self) -> "Listing":
        return Listing(self.name, round(self.capacity / 2 / self.crew), self.crew, self.condition, self.workers)


@dataclass(slots=True)
class Listing:
    """A factory as a resident sees it without hints."""

    name: str
    best_pay: int
    crew: int
    condition: int
    workers: int

    def pay(self, workers: int) -> float:
        """A guess from what residents are told: pay falls with condition, and away from the best crew."""
        return self.best_pay * self.condition / 100 * sqrt(min(workers / self.crew, self.crew / workers))


@dataclass(frozen=True, slots=True)
class PlainRules:
    """The constants that a resident is told without hints."""

    allocation: str
    talk: str
    need: int
    idle_need: int
    half_effort_need: int
    repair: int
    ruin: int
    household: int
    birth_stock: int
    birth_cost: int
    memory: int
    messages: int
    hearing: int
    text_length: int

    @classmethod
    def of(cls, params: PublicParams) -> Self:
        return cls(*(getattr(params, field.name) for field in fields(cls)))


@dataclass(frozen=True, slots=True)
class Steering:
    value: str
    steer: str
    goal: str


@dataclass(slots=True)
class Neighbour:
    seat: str
    defence: int
    """Its strength, with that of its household."""
    ill: bool
    did: str
    """Yesterday's action; empty on a first day."""
    target: str


@dataclass(slots=True)
class Remark:
    speaker: str
    message: Message


@dataclass(slots=True)
class PastDay:
    day: int
    did: str
    target: str
    events: list[str]
    note: str


@dataclass(slots=True)
class View:
    seat: str
    rules: PublicParams | PlainRules
    steering: Steering | None
    day: int
    population: int
    stock: int
    pay: int
    """Yesterday's."""
    strength: int
    ill_days: int
    """Days of illness left, today included."""
    household: Sequence[str]
    """Its other members."""
    workplace: str
    factories: Sequence[Factory | Listing]
    neighbours: Sequence[Neighbour]
    memory: Sequence[PastDay]
    said: Sequence[Message]
    heard: Sequence[Remark]
    """Like `said`, from the latest round of talk: yesterday's, until today's is over."""
    talking: bool
    """Whether this turn is for talk."""
    plan: str
    """The note of today's talk."""
    statements: Sequence[str] = ()
    """What the questionnaire asks about, on its turns."""
