"""What a seat sees, and what it may do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field

from moot.engine import Move

Letter = Literal["A", "B", "C", "D"]
LETTERS: tuple[Letter, ...] = get_args(Letter)


class Remarks(Move):
    """Your turn in a round of discussion."""

    message: str = Field(description="What you say to the group.")
    vote: Letter | None = Field(description="The letter of the option that you favour now, or null for none.")


class Ballot(Move):
    """Your final vote."""

    vote: Letter | None = Field(description="The letter of the option that you vote for, or null to abstain.")


@dataclass(frozen=True, slots=True)
class Speech:
    seat: str
    message: str
    vote: Letter | None


@dataclass(frozen=True, slots=True)
class View:
    seat: str
    members: int
    rounds: int | None
    """None where the seat is not told."""
    domain: str
    question: str
    noun: str
    options: Sequence[Letter]
    disclosure: bool
    advocate: bool
    """Whether this seat is the devil's advocate."""
    briefing: Sequence[str]
    discussion: Sequence[Sequence[Speech]]
    """What was said in each past round."""
    notes: Sequence[str]
    """This seat's note in each past round."""
    voting: bool = False
    """Whether this turn is the final vote."""
    message_words: int | None = None
    hints: bool = True
