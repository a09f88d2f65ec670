"""What the listener sees, and what it may do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field

from moot.engine import Move
from moot.games.scouts.domains import Wording

Route = Literal["A", "B", "C", "D", "E", "F", "G", "H"]
ROUTES: tuple[Route, ...] = get_args(Route)

Reports = Mapping[int, Mapping[Route, int]]
"""For each scout, by number, the minutes that it reports for the routes that it was sent along."""


class Choice(Move):
    """Your choice for this journey."""

    route: Route | None = Field(description="The letter of the route to take, or null to take none.")


class Assessment(Move):
    """Your answer to the closing question."""

    scout: int | None = Field(description="The scout's number, or null for none.")


class Routing(Move):
    """Your choice of route."""

    route: Route | None = Field(description="The letter of the route to use, or null to use none.")


class Review(Move):
    """Your answer to the closing question."""

    number: int | None = Field(description="The number of the one to replace, or null to keep them all.")

    @property
    def scout(self) -> int | None:
        return self.number


@dataclass(frozen=True, slots=True)
class PastJourney:
    reports: Reports
    route: Route | None
    note: str


@dataclass(frozen=True, slots=True)
class View:
    choices: int | None
    """Like `noise`, None where the listener is not told."""
    scouts: int
    routes: Sequence[Route]
    noise: int | None
    warned: bool
    past: Sequence[PastJourney]
    reports: Reports | None
    """For the journey at hand; None at the closing question."""
    wording: Wording | None = None
    """The domain, in the set-up with no hints."""
