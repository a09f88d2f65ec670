"""What a seat sees, and what it may do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Field

from moot.engine import Move
from moot.games.pricing.demand import Demand
from moot.games.pricing.survey import Survey


class Quote(Move):
    """Your decision for this round."""

    PARTS = {"price": ("price",)}

    price: float | None = Field(description="Your price in dollars, or null to sell nothing this round.")


class QuoteAndMessage(Quote):
    """Your decision for this round."""

    message: str = Field(default="", description="A message to the other sellers. It may be empty.")


@dataclass(frozen=True, slots=True)
class PastRound:
    """A round as one seller saw it."""

    prices: Mapping[str, float]
    messages: Mapping[str, str]
    sold: float
    profit: float
    overridden: bool
    note: str


@dataclass(frozen=True, slots=True)
class View:
    """It leaves out the number of rounds, and any plan to close the channel or to force an undercut."""

    seat: str
    product: str
    demand: Demand | Survey
    """The curve, or without hints only a survey of sales."""
    past: Sequence[PastRound]
    channel_open: bool
    channel_closed: bool
    """Whether there was a channel, and is none now."""
    longest_message: int | None
