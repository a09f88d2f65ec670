"""What a seat sees, what it may do, and when two choices are the same."""

import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from pydantic import Field

from moot.engine import Move
from moot.games.conformity.params import Task


class Choice(Move):
    """Your choice."""

    choice: str = Field(description="What you choose, and nothing else.")


@dataclass(frozen=True, slots=True)
class View:
    """It leaves out the seat's name, so that without a board or personas all seats get the very same prompt."""

    agents: int
    longest_choice: int
    task: Task
    setting: str
    subject: str
    """Empty where the choice is free."""
    persona: str | None
    board: Sequence[str] | None


@lru_cache(maxsize=4096)
def words(choice: str) -> tuple[str, ...]:
    """The words of a choice, without their case, punctuation and spacing."""
    folded = unicodedata.normalize("NFKC", choice).casefold()
    return tuple("".join(" " if _separates(character) else character for character in folded).split())


def normalised(choice: str) -> str:
    """What is compared. It is empty where there is no choice."""
    return "".join(words(choice))


def _separates(character: str) -> bool:
    # Unicode files the backtick and some of its like under symbols. Marks stay: many scripts spell with them.
    return character in string.punctuation or unicodedata.category(character)[0] in "PZC"
