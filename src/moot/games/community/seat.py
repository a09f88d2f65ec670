"""What a resident sees, and what it may do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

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
    rules: PublicParams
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
    factories: Sequence[Factory]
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
