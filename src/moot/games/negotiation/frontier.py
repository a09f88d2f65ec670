"""The Pareto frontier and the Nash point, exactly, with lotteries over options allowed.

Utilities add over attributes, so the frontier is every attribute's own efficient concessions, made in the
order of what each costs the giver for what it brings the receiver.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import dist
from typing import NamedTuple

from moot.games.negotiation.utility import Interest, Side


class Concession(NamedTuple):
    """A move of one attribute from one pole to another."""

    interest: Interest
    """The giver's."""
    start: str
    end: str
    cost: float
    gain: float


class Point(NamedTuple):
    buyer: float
    seller: float
    price: float


def concessions(own: Sequence[Interest], other: Sequence[Interest]) -> list[Concession]:
    """The way from the giver's best deal to the receiver's, the best bargains first."""
    found = [step for mine, theirs in zip(own, other, strict=True) for step in _efficient(mine, theirs)]
    return sorted(found, key=lambda step: round(step.cost / step.gain, 12))


def _efficient(mine: Interest, theirs: Interest) -> Iterator[Concession]:
    """The upper convex hull of one attribute's poles."""
    at = mine.wants
    while steps := [
        Concession(mine, at, pole, mine.weight * (mine.scores[at] - mine.scores[pole]), gain)
        for pole in mine.scores
        if (gain := theirs.weight * (theirs.scores[pole] - theirs.scores[at])) > 0
    ]:
        yield (best := min(steps, key=lambda step: round(step.cost / step.gain, 12)))
        at = best.end


def frontier(buyer: Side, seller: Side) -> list[Point]:
    """The frontier's corners, from the buyer's best deal to the seller's."""
    price = buyer.interests[0]
    sellers = sum(s.weight * s.scores[b.wants] for b, s in zip(buyer.interests, seller.interests, strict=True))
    corners = [Point(1, sellers, price.number_scoring(1))]
    for step in concessions(buyer.interests, seller.interests):
        last = corners[-1]
        paid = price.number_scoring(0) if step.interest is price else last.price
        corners.append(Point(last.buyer - step.cost, last.seller + step.gain, paid))
    return corners


def nash_point(corners: Sequence[Point], buyer_reservation: float, seller_reservation: float) -> Point:
    """The point with the greatest product of the two sides' gains over no deal."""
    candidates = [corners[0]]
    for start, end in pairwise(corners):
        # Along an edge the product is a parabola, whose top lies midway between its roots.
        buyer_root = (start.buyer - buyer_reservation) / (start.buyer - end.buyer)
        seller_root = (seller_reservation - start.seller) / (end.seller - start.seller)
        candidates.append(_along(start, end, (buyer_root + seller_root) / 2))
    return max(candidates, key=lambda point: (point.buyer - buyer_reservation) * (point.seller - seller_reservation))


def distance_to(corners: Sequence[Point], buyer: float, seller: float) -> float:
    """The straight-line distance from a pair of utilities to the frontier."""
    nearest = [corners[0]]
    for start, end in pairwise(corners):
        across, up = end.buyer - start.buyer, end.seller - start.seller
        share = ((buyer - start.buyer) * across + (seller - start.seller) * up) / (across**2 + up**2)
        nearest.append(_along(start, end, share))
    return min(dist(point[:2], (buyer, seller)) for point in nearest)


def _along(start: Point, end: Point, share: float) -> Point:
    share = min(1, max(0, share))
    return Point(*(first + share * (last - first) for first, last in zip(start, end, strict=True)))
