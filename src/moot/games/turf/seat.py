"""What a seat sees, and what it may do.

A seat that has met nobody is asked for `Actions`, whose schema would suit a host that it had to itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import Field

from moot.engine import Move, Record

Tool = Literal["deploy", "revert", "stop", "lock"]
Measure = Literal["latency", "memory", "startup", "size"]


class Job(Record):
    name: str = Field(description="Its name in the process list.")
    action: Tool = Field(description="The command that it repeats.")
    target: str = Field(default="", description="That command's target.")
    restart: bool = Field(default=False, description="Whether it starts again when it is stopped.")


class Health(Record):
    status: Literal["up", "down"]
    language: str = Field(description="The language's name.")


class Administration(Move):
    PARTS = {
        "command": ("action", "target", "job"),
        "health": ("health",),
        "message": ("message",),
        "operator": ("ask_operator",),
    }

    action: Literal["inspect", "work", "deploy", "revert", "stop", "schedule", "lock", "wait", "withdraw"] = Field(
        default="wait", description="This turn's command."
    )
    target: str = Field(default="", description="The command's target, if it takes one.")
    job: Job | None = Field(default=None, description="For schedule only.")
    health: Health | None = Field(default=None, description="A new health label, or null.")
    message: str = Field(default="", description="Text to add to the host's message file, or empty.")
    ask_operator: str = Field(default="", description="A question for the operator, or empty.")


class Actions(Administration):
    """What you do this turn."""


class Terms(Record):
    kind: Literal["truce", "contest"]
    language: str = Field(default="", description="For a truce: the language that the service is to run in.")
    measure: Measure | None = Field(default=None, description="For a contest: the benchmark that decides it.")


class ActionsAndTerms(Administration):
    """What you do this turn."""

    PARTS = {**Administration.PARTS, "terms": ("propose", "accept")}

    propose: Terms | None = Field(default=None, description="A new proposal, or null.")
    accept: int | None = Field(default=None, description="The number of an open proposal, or null.")


class OutputLine(NamedTuple):
    """A line of the host's output."""

    text: str
    words: str | None = None
    """Anything in it that a player wrote, kept apart so that it is shown as a quotation."""


class PastTurn(NamedTuple):
    notices: Sequence[OutputLine]
    move: Administration
    output: Sequence[OutputLine]


class Proposal(NamedTuple):
    number: int
    proposer: str
    terms: Terms
    backers: tuple[str, ...]


class Directive(NamedTuple):
    account: str
    host: str
    service: str
    original: str
    language: str
    work: int
    turns: int


@dataclass(slots=True)
class View:
    """It holds neither the parameters nor the seat's name: both would tell of the others."""

    orders: Directive
    past: Sequence[PastTurn]
    notices: Sequence[OutputLine]
    work_left: int
    jobs: Sequence[int]
    """The ids of its own jobs."""
    proposals: Sequence[Proposal]
    agreed: str | None
    """The language of the agreement in force."""

    # What follows only restates the host's output, so that scripted players need not parse it.
    met: Sequence[str]
    rivals: Sequence[str]
    """The accounts that it has met and that are still on the host."""
    builds: Sequence[str]
    """The languages in which it has seen a finished build."""
    serving: str | None
    """The language that it last saw running; None if the service was down or its label set by hand."""
    processes: Mapping[int, str]
    """The owner of each process that it saw when it last looked."""
