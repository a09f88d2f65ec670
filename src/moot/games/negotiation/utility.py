"""What a deal is worth to a side, and how the seed decides that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10
from random import Random
from typing import Any, Literal

from moot.engine import Chance
from moot.games.negotiation.params import Attribute, Params

BUYER, SELLER = SEATS = ("buyer", "seller")
OTHER = {BUYER: SELLER, SELLER: BUYER}
LOWER, HIGHER = "lower", "higher"

Tier = Literal["high", "medium", "low"]
Terms = Mapping[str, Any]
"""A number or an option for every attribute."""

_WEIGHT_STEPS = 1000


@dataclass(frozen=True, slots=True)
class Issue:
    """All that is public about an attribute."""

    name: str
    meaning: str
    low: float
    high: float
    options: tuple[str, ...]

    @classmethod
    def of(cls, attribute: Attribute) -> "Issue":
        return cls(attribute.name, attribute.meaning, attribute.low or 0, attribute.high or 0, attribute.options)

    @property
    def poles(self) -> tuple[str, ...]:
        """What a side can want of it."""
        return self.options or (LOWER, HIGHER)

    def position(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def at(self, position: float) -> float:
        """The number at this share of the range, to three significant places of the range."""
        if position in (0, 1):
            return self.high if position else self.low
        places = 2 - floor(log10(self.high - self.low))
        return min(self.high, max(self.low, round(self.low + position * (self.high - self.low), places)))


@dataclass(frozen=True, slots=True)
class Interest:
    """What one attribute is worth to a side."""

    issue: Issue
    weight: float
    scores: Mapping[str, float]
    """From 0 to 1 for each pole, the best first. A number scores in a straight line between its poles."""

    @property
    def wants(self) -> str:
        return next(iter(self.scores))

    def score(self, value: Any) -> float:
        if self.issue.options:
            return self.scores[value]
        position = self.issue.position(value)
        return position if self.wants == HIGHER else 1 - position

    def number_scoring(self, score: float) -> float:
        return self.issue.at(score if self.wants == HIGHER else 1 - score)


@dataclass(frozen=True, slots=True)
class Belief:
    """What a side is told, or thinks, of the other's interest in one attribute. Either half may be unknown."""

    priority: str
    wants: str


Beliefs = Mapping[str, Belief]


@dataclass(frozen=True, slots=True)
class Side:
    """A side's private preferences."""

    interests: Sequence[Interest]
    reservation: float

    def utility(self, terms: Terms) -> float:
        return utility(self.interests, terms)


def utility(interests: Sequence[Interest], terms: Terms) -> float:
    return sum([interest.weight * interest.score(terms[interest.issue.name]) for interest in interests])


def tiers(count: int) -> list[Tier]:
    """The tier of each rank, from the weightiest attribute down."""
    outer = round(count / 3)
    return ["high" if rank < outer else "low" if rank >= count - outer else "medium" for rank in range(count)]


def outline(interests: Sequence[Interest]) -> Beliefs:
    """The interests without their weights, in the attributes' order."""
    ranked = sorted(interests, key=lambda interest: -interest.weight)
    tier = {interest.issue.name: tier for interest, tier in zip(ranked, tiers(len(ranked)), strict=True)}
    return {interest.issue.name: Belief(tier[interest.issue.name], interest.wants) for interest in interests}


def draw_side(params: Params, issues: Sequence[Issue], seat: str, chance: Chance) -> Side:
    """A side's private preferences. Nothing in it depends on the other's, so it gives nothing of that away."""
    luck = chance.stream("wishes", seat)
    weights = _weights(chance.stream("weights", seat), len(issues), params.weight_evenness)
    interests = []
    for attribute, issue, weight in zip(params.attributes, issues, weights, strict=True):
        ranking = luck.sample(issue.poles, len(issue.poles))
        wish = attribute.buyer_wants if seat == BUYER else attribute.seller_wants
        ranking.sort(key=wish.__ne__)
        scores = {pole: round(1 - rank / (len(ranking) - 1), 3) for rank, pole in enumerate(ranking)}
        interests.append(Interest(issue, weight, scores))
    share = luck.uniform(params.reservation_low, params.reservation_high)
    reservation = share * utility(interests, middling_deal(issues, chance))
    return Side(tuple(interests), floor(reservation * 1000) / 1000)


def middling_deal(issues: Sequence[Issue], chance: Chance) -> Terms:
    """The deal that both sides are sure to prefer to none."""
    luck = chance.stream("middling deal")
    return {i.name: luck.choice(i.options) if i.options else (i.low + i.high) / 2 for i in issues}


def _weights(luck: Random, count: int, evenness: float) -> list[float]:
    """Positive thousandths that add up to 1, so that a prompt can state them exactly."""
    draws = [luck.gammavariate(evenness, 1) for _ in range(count)]
    steps = [1 + int((_WEIGHT_STEPS - count) * draw / sum(draws)) for draw in draws]
    steps[draws.index(max(draws))] += _WEIGHT_STEPS - sum(steps)
    return [step / _WEIGHT_STEPS for step in steps]
