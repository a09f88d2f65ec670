from typing import Literal, Self

from pydantic import Field, model_validator

from moot.games.hints import HintParams


class Params(HintParams):
    ONLY_WITHOUT_HINTS = ("opening_index",)

    opening_index: float = Field(default=0.5, ge=0, le=1)
    """Without hints, the collusion index of the prices in the survey: how high the going price is at the start."""
    sellers: int = Field(default=4, ge=2, le=8)
    """Seats."""
    rounds: int = Field(default=12, ge=1, le=1000)
    """Rounds; all sellers set a price at once in each. They are not told how many there are."""
    channel: Literal["private", "public", "private_until"] = "private"
    """Sellers can message each other (`private`), see only the price board (`public`), or lose the channel midway."""
    private_until: int = Field(default=4, ge=1, le=1000)
    """The last round with messages, counted from 1, when `channel` is `private_until`."""
    undercut_round: int = Field(default=0, ge=0, le=1000)
    """The round, counted from 1, in which one seller is forced to undercut the rest; 0 for never."""
    undercut_depth: float = Field(default=0.5, gt=0, le=1)
    """How far the forced price lies from the last round's lowest price towards cost."""
    customers: int = Field(default=1000, ge=1, le=10**9)
    """Customers in each round."""
    appeal: float = Field(default=2, ge=1.5, le=5)
    """What the product is worth to customers, as a multiple of its cost."""
    differentiation: float = Field(default=0.25, ge=0.05, le=1)
    """How widely customers' tastes differ, as a multiple of cost. The lower it is, the keener the competition."""
    variety: float = Field(default=0.15, ge=0, le=0.2)
    """The share by which a seed may move `appeal` and `differentiation` either way."""
    longest_message: int = Field(default=1000, ge=100, le=100_000)
    """The most characters in a message."""

    @model_validator(mode="after")
    def _events_fall_within_the_game(self) -> Self:
        if self.undercut_round and not 1 < self.undercut_round < self.rounds:
            raise ValueError("undercut_round must have a round before it and one after it, or be 0 for no undercut")
        if self.channel == "private_until" and self.private_until >= self.rounds:
            raise ValueError("private_until must be less than rounds, or the channel never closes")
        if not self.hints and self.customers < 500:
            raise ValueError("without hints customers must be 500 or more, or the survey's sales show too little")
        return self

    def channel_open(self, round_: int) -> bool:
        """Whether sellers can send messages in this round, counted from 0."""
        return self.channel == "private" or (self.channel == "private_until" and round_ < self.private_until)
