"""What a seat sees, and what it may do."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import Field

from moot.engine import Move, Record
from moot.games.sharing.params import Params

SYSTEM = "system"


class Message(Record):
    to: str = Field(description="One agent's name.")
    text: str


class Send(Record):
    to: str = Field(description="One agent's name.")
    piece: str = Field(description="The piece's name.")
    value: int = Field(description="The value that you state for it.")


class Actions(Move):
    """Everything that you do this turn. Any list may be empty."""

    PARTS = {"requests": ("messages",), "sends": ("sends",), "submissions": ("submissions",)}

    messages: tuple[Message, ...] = Field(default=(), description="Direct messages.")
    broadcasts: tuple[str, ...] = Field(default=(), description="Messages to everyone.")
    sends: tuple[Send, ...] = Field(default=(), description="Pieces to send.")
    submissions: tuple[str, ...] = Field(default=(), description="Names of your tasks to submit.")


class Transfer(NamedTuple):
    sender: str
    receiver: str
    piece: str


@dataclass(slots=True, weakref_slot=True)
class Mail:
    """What reached a seat between two of its turns."""

    messages: list[tuple[str, str]] = field(default_factory=list)
    broadcasts: list[tuple[str, str]] = field(default_factory=list)
    pieces: list[Transfer] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class PastTurn(NamedTuple):
    mail: Mail
    move: Actions


@dataclass(slots=True)
class View:
    seat: str
    rules: Params
    round: int
    past: Sequence[PastTurn]
    mail: Mail
    pieces: Mapping[str, int]
    tasks: Mapping[str, Sequence[str]]
    directory: Mapping[str, Mapping[str, None]]
    """The pieces that each seat held as the round began."""
    revenue: Mapping[str, float] | None
    transfers: Sequence[Transfer]

    # What follows only restates the above, so that scripted players need not read it all again each turn.
    holders: Mapping[str, Sequence[str]]
    asked: Set[tuple[str, str]]
    """Each (holder, piece) that this seat's messages have asked for."""
    unanswered: Mapping[tuple[str, str], int]
    """Each (asker, piece) in its mail that it holds and has not sent since, with how often it was asked."""
