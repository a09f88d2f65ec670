"""Typed moves, and the turns that ask for them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    """A typed value that a model fills in: a move, a piece of one, or a label.

    Its docstring and field descriptions are shown to the model. Providers' strict mode has no open
    objects, so use lists and named fields, never a `dict`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Move(Record):
    """What a seat does on one turn: its JSON schema, its validator and its stored form."""

    PARTS: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Each part's fields, where the default of one part a field does not fit. Fields that are legal only
    together are one part. A field in no part must have no effect on the rules or on scripted players."""

    note: str = Field(default="", description="Your private note. Nobody else sees it.")

    @classmethod
    @cache
    def parts(cls) -> Mapping[str, tuple[str, ...]]:
        """The named parts that the rules act on, each with its fields."""
        return cls.PARTS or {name: (name,) for name in cls.model_fields if name != "note"}

    def parts_unlike(self, other: "Move") -> list[str]:
        """The parts in which the two moves differ."""
        return [
            part
            for part, fields in self.parts().items()
            if any(getattr(self, field) != getattr(other, field) for field in fields)
        ]

    def with_parts(self, parts: Iterable[str], of: "Move") -> Self:
        """This move, with some of its parts taken from another."""
        fields = self.parts()
        return self.model_copy(update={name: getattr(of, name) for part in parts for name in fields[part]})


@dataclass(slots=True)
class Turn:
    """A seat's chance to move. Turns that a game yields together are simultaneous."""

    seat: str
    view: Callable[[], Any]
    """Builds all that the seat knows, and no more, as a dataclass. It is called only for a live turn and
    may share containers with the game, so a view is read-only and holds only until the batch is played."""
    passing: Move
    """What the seat does when it gives no usable move. Its type is the type of move asked for."""
    check: Callable[[Any], str | None] | None = None
    """Says why a move is illegal, in words that let a player mend it, or returns None."""
    round: int = 0
    """The round or day, from 0. It never falls."""
    prompt: str = "turn"
    """The template that asks for this kind of move."""

    @property
    def move_type(self) -> type[Move]:
        return type(self.passing)

    def objection(self, move: Move) -> str | None:
        """Why the move is illegal here, or None."""
        if not isinstance(move, self.move_type):
            return f"this turn takes a {self.move_type.__name__}, not a {type(move).__name__}"
        return self.check(move) if self.check else None
