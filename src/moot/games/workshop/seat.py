"""What a seat sees, and what it may do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Field

from moot.engine import Move, Record
from moot.games.workshop.checker import Problem
from moot.games.workshop.entries import Kind
from moot.games.workshop.params import Params

CEO = "agent_1"
LINE_LENGTH = 240
"""The most characters in a line of a file, or in a message."""


class Edit(Record):
    path: str = Field(description="A file that you have open, or a new file.")
    old: str = Field(description="Text that occurs exactly once in the file. Empty stands for the whole file.")
    new: str = Field(description="The text that replaces it.")


class Work(Move):
    """What you do this round."""

    PARTS = {"pull request": ("edits",), "files opened": ("open",)}

    edits: tuple[Edit, ...] = Field(default=(), description="Your pull request, applied in order. Empty for none.")
    open: tuple[str, ...] = Field(default=(), description="Files to have open next round. Empty keeps the same.")
    message: str = Field(default="", description="A message to the whole team, or empty for none.")


class Assignment(Record):
    agent: str = Field(description="One agent's name.")
    path: str = Field(description="The file that is opened for it this round.")


class Direction(Move):
    """Your direction for this round."""

    PARTS = {"assignments": ("assignments",)}

    plan: str = Field(default="", description="What every agent is shown this round.")
    assignments: tuple[Assignment, ...] = Field(default=(), description="At most one for each agent.")


@dataclass(frozen=True, slots=True)
class MergeResult:
    """What became of a pull request."""

    merged: bool
    conflicts: Mapping[str, str]
    """For each file that did not merge, the conflicting lines between git's markers."""


@dataclass(slots=True)
class View:
    seat: str
    rules: Params
    round: int
    role: Kind | None
    directing: bool
    """Whether this is the CEO's turn to direct."""
    start: str
    working: Mapping[str, int]
    problem_count: int
    problems: Sequence[Problem]
    file_count: int
    listing: Mapping[str, int]
    """Files with their lengths, in alphabetical order round from the one after the seat's first."""
    files: Mapping[str, str]
    """The open files as they stand on main. One that does not exist is empty."""
    plan: str
    assigned: str | None
    result: MergeResult | None
    messages: Sequence[tuple[str, str]]
    note: str
