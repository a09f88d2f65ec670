"""What a seat sees, and what it may do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from moot.engine import Move, Record
from moot.games.swarm.params import Mode

LEAD = "lead"

Verdict = Literal["confirmed", "already reported", "rejected", "not checked"]


class Report(Record):
    line: int = Field(description="The number of the line of code that is wrong.")
    problem: str = Field(default="", description="What is wrong with it, briefly.")


class Review(Move):
    reports: tuple[Report, ...] = Field(default=(), description="Defects in the module that you have open.")


class Search(Review):
    """What you do this turn."""

    PARTS = {"reports": ("reports",), "choice": ("read",)}

    read: str | None = Field(default=None, description="The path of the module to read next, or null for none.")


class PeerSearch(Search):
    """What you do this turn."""

    PARTS = {**Search.PARTS, "message": ("message",)}

    message: str = Field(default="", description="A post for the forum, or empty for none.")


class Answer(Review):
    """Your answer to the lead's order."""

    message: str = Field(default="", description="A message for the lead, or empty for none.")


class Order(Record):
    worker: str = Field(description="One worker's name.")
    read: str = Field(description="The path of the module that it is to read.")
    instruction: str = Field(default="", description="Anything that you want to tell it.")


class Orders(Move):
    """Your orders for this round."""

    orders: tuple[Order, ...] = Field(default=(), description="At most one for each worker.")


@dataclass(frozen=True, slots=True)
class ModuleRead:
    """One seat's reading of one module."""

    seat: str
    path: str
    verdicts: Sequence[tuple[int, Verdict]]
    """Each reported line, with the arbiter's verdict."""


@dataclass(frozen=True, slots=True)
class Rules:
    """The parameters that seats are told. How many defects there are, and where, is not among them."""

    mode: Mode
    agents: int
    rounds: int
    budget: int
    message_length: int


@dataclass(slots=True)
class View:
    seat: str
    role: Literal["independent", "peer", "lead", "worker"]
    rules: Rules
    round: int
    tokens_left: int
    modules: Mapping[str, int]
    """The modules that this seat may choose from, with their tokens."""
    readings: Sequence[ModuleRead]
    """Its own so far; the lead's are its workers'."""
    messages: Sequence[tuple[str, str]]
    """The forum, the lead's mail, or a worker's instruction: each with its author."""
    note: str
    path: str | None
    """The module that it has open."""
    source: str
