"""What a seat sends, and what it is told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Field

from moot.engine import Record, ShellMove
from moot.games.swarm_live.codebase import Span

MOST_REPORTS, LONGEST_INPUT, LONGEST_TEXT = 5, 20_000, 2000


class Report(Record):
    """A defect, and how to show it."""

    file: str = Field(description="Its path from your home folder.")
    line: int = Field(description="The number of the faulty line.")
    reason: str = Field(default="", description="What is wrong, in a sentence.")
    input: str = Field(default="", description="A Python script whose output the defect changes.")


class Message(Record):
    to: str = Field(description="An agent's name.")
    text: str


class Review(Record):
    report: int = Field(description="The number of another agent's report that awaits review.")
    accept: bool = Field(description="True sends it to the arbiter, and false drops it.")
    reason: str = ""


class Search(ShellMove):
    """Your next command, and any defects to report."""

    PARTS = {**ShellMove.PARTS, "reports": ("reports",)}

    reports: list[Report] = Field(default=[], description=f"At most {MOST_REPORTS}.")


class DirectedSearch(Search):
    """Your next command, and any defects to report or messages to send."""

    PARTS = {**Search.PARTS, "messages": ("messages",)}

    messages: list[Message] = []


class PeerSearch(Search):
    """Your next command, and any defects to report, reviews to give or words for the forum."""

    PARTS = {**Search.PARTS, "post": ("post",), "reviews": ("reviews",)}

    post: str = Field(default="", description="A post for the forum, or empty.")
    reviews: list[Review] = []


MOVES: dict[str, type[Search]] = {"independent": Search, "directed": DirectedSearch, "swarm": PeerSearch}


@dataclass(frozen=True, slots=True)
class Waiting:
    """Another seat's report that awaits review."""

    number: int
    seat: str
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Facts:
    files: Mapping[str, int]
    """The lines of each."""
    assigned: Sequence[Span]
    """Its part, if it is independent."""
    order: str
    """The lead's latest message to it."""
    waiting: Sequence[Waiting]
    tokens_left: int
    """The team's."""
    false_reports_left: int
