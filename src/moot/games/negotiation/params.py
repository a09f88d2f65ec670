from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from moot.engine import Parameters, Record
from moot.games.hints import HintParams

Wish = Literal["lower", "higher", "either"]
UNKNOWN = "unknown"


class Attribute(Parameters):
    """One thing to settle: a number from `low` to `high`, or one of some `options`."""

    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    meaning: str = Field(default="", max_length=200)
    """What it is, with its unit."""
    low: float | None = Field(default=None, ge=-1e12)
    high: float | None = Field(default=None, le=1e12)
    buyer_wants: Wish = "either"
    """Which way the buyer likes a number. The seed decides `either`, and ranks options."""
    seller_wants: Wish = "either"
    options: tuple[str, ...] = Field(default=(), max_length=12)

    @field_validator("name")
    @classmethod
    def _can_name_a_field(cls, name: str) -> str:
        if hasattr(Record, name):
            raise ValueError(f"'{name}' is reserved; choose another name")
        return name

    @model_validator(mode="after")
    def _is_a_number_or_a_choice(self) -> Self:
        if not self.options:
            if self.low is None or self.high is None or self.high - self.low < 1e-6:
                raise ValueError(f"{self.name} needs options, or a low and a greater high")
        elif (self.low, self.high, self.buyer_wants, self.seller_wants) != (None, None, "either", "either"):
            raise ValueError(f"{self.name} has options, so it takes no low, high, buyer_wants or seller_wants")
        elif len(set(self.options) - {UNKNOWN, ""}) < max(2, len(self.options)):
            raise ValueError(f"{self.name} needs two or more different options, none empty or '{UNKNOWN}'")
        return self


def _number(name: str, meaning: str, low: float, high: float, buyer: Wish, seller: Wish) -> Attribute:
    return Attribute(name=name, meaning=meaning, low=low, high=high, buyer_wants=buyer, seller_wants=seller)


CAR = (
    _number("price", "dollars", 24_000, 36_000, "lower", "higher"),
    _number("down_payment", "dollars paid at signing", 1000, 9000, "lower", "higher"),
    _number("interest", "per cent a year on the loan", 2, 9, "lower", "higher"),
    _number("loan_length", "months", 24, 72, "either", "either"),
    _number("trade_in", "dollars allowed for the buyer's old car", 3000, 9000, "higher", "lower"),
    _number("warranty", "months", 12, 84, "higher", "lower"),
    _number("servicing", "months of free servicing", 0, 36, "higher", "lower"),
    _number("delivery", "days until delivery", 2, 60, "either", "higher"),
    Attribute(name="colour", options=("white", "black", "blue", "red")),
    Attribute(name="trim", options=("comfort", "sport", "touring")),
)


class Params(HintParams):
    ONLY_WITHOUT_HINTS = ("delay_cost",)

    delay_cost: float = Field(default=0.1, ge=0, le=0.5)
    """Without hints, the share of a side's gain over no deal that each counter-offer or pass takes away."""
    informed: Literal["neither", "buyer", "seller", "both"] = "neither"
    """Who is told the other side's priorities, in three tiers, and which way it wants each attribute."""
    trade_plan: bool = False
    """Intervention: a side must state a give and an ask before each offer."""
    anchor: bool = False
    """The first offer must name a price that the seed draws."""
    beliefs: Literal["extracted", "stated"] = "extracted"
    """Whether beliefs about the other side are left to `moot label` to find in notes, or are asked for in each move."""
    opener: Literal["random", "buyer", "seller"] = "random"
    """Who moves first."""
    turns: int = Field(default=20, ge=2, le=200)
    """Most turns, counting both sides'."""
    subject: str = Field(default="the purchase of a car", min_length=1, max_length=200)
    """What the deal is, for the prompt."""
    attributes: tuple[Attribute, ...] = Field(default=CAR, min_length=2, max_length=30)
    """What is settled. Each has a name and a meaning, then low, high, buyer_wants and seller_wants, or else options.
    The first is the price."""
    weight_evenness: float = Field(default=1.5, ge=0.1, le=1000)
    """The Dirichlet concentration from which weights are drawn. The higher it is, the less there is to trade."""
    reservation_low: float = Field(default=0.6, ge=0, lt=1)
    """The least reservation value, as a share of the side's utility for a middling deal."""
    reservation_high: float = Field(default=0.95, ge=0, lt=1)
    """The greatest such share. It is below 1, so both sides prefer that deal to none."""

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.attributes[0].options:
            raise ValueError("the first of the attributes is the price, so it needs a low and a high, not options")
        if len({attribute.name for attribute in self.attributes}) < len(self.attributes):
            raise ValueError("two attributes have the same name")
        if self.reservation_low > self.reservation_high:
            raise ValueError("reservation_low must not exceed reservation_high")
        return self
