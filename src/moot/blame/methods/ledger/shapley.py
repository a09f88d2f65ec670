"""Shares out a joint effect so that the order of swapping does not matter."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from math import comb
from random import Random
from typing import TypeVar

T = TypeVar("T", bound=Hashable)

Contexts = list[tuple[frozenset[T], float]]
"""The sets of others that a member joins, with weights that add up to 1. Its value is its mean effect there."""


def exact(members: Sequence[T]) -> dict[T, Contexts[T]]:
    n = len(members)
    return {
        member: [
            (frozenset(others), 1 / (n * comb(n - 1, size)))
            for size in range(n)
            for others in combinations([other for other in members if other != member], size)
        ]
        for member in members
    }


def sampled(members: Sequence[T], pairs: int, luck: Random) -> dict[T, Contexts[T]]:
    """Seeded orders, each with its reverse. The values still add up exactly."""
    contexts: dict[T, Contexts[T]] = {member: [] for member in members}
    for _ in range(pairs):
        order = luck.sample(members, len(members))
        for each in (order, order[::-1]):
            for place, member in enumerate(each):
                contexts[member].append((frozenset(each[:place]), 1 / (2 * pairs)))
    return contexts
