"""Finds the costliest steps of a round that is too large to split whole, in a number of replays that does not grow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import copysign

from moot.blame.methods.ledger import shapley
from moot.blame.methods.ledger.replays import DeviatingBatch, Replays
from moot.engine import Chance


@dataclass(frozen=True, slots=True)
class Share:
    batch: DeviatingBatch
    step: int
    amount: float
    contexts: shapley.Contexts[int] | None
    """None where the amount is an equal share of a group's charge."""


class Halving:
    """The round's steps that differ stand in a row, each batch's in a seeded order.

    A stretch of that row is charged the sum of its steps' Shapley values over that order and its reverse, which takes
    only the values at its two ends. So the charges add up however far the halving goes.
    """

    def __init__(self, replays: Replays, batches: Sequence[DeviatingBatch]) -> None:
        self._replays = replays
        self._row: list[tuple[DeviatingBatch, list[int], int]] = []
        for batch in batches:
            order = Chance(replays.seed).stream("ledger", batch.start).sample(list(batch.unlike), len(batch.unlike))
            self._row += [(batch, order, place) for place in range(len(order))]

    def shares(self, limit: float) -> Iterator[Share]:
        """Halve the stretch that costs most a step, until `limit` steps have been replayed."""
        stretches = [range(len(self._row))]
        sign = copysign(1, self._mean(stretches[0]))
        while self._replays.steps_played < limit and (long := [each for each in stretches if len(each) > 1]):
            stretches.remove(worst := max(long, key=lambda each: sign * self._mean(each)))
            stretches += [worst[: len(worst) // 2], worst[len(worst) // 2 :]]
        for stretch in stretches:
            for batch, order, place in (self._row[at] for at in stretch):
                contexts = [(frozenset(order[:place]), 0.5), (frozenset(order[place + 1 :]), 0.5)]
                yield Share(batch, order[place], self._mean(stretch), contexts if len(stretch) == 1 else None)

    def _mean(self, stretch: range) -> float:
        return (self._value_before(stretch.start) - self._value_before(stretch.stop)) / len(stretch)

    def _value_before(self, at: int) -> float:
        batch, order, place = self._row[min(at, len(self._row) - 1)]

        def value(steps: Sequence[int]) -> float:
            return self._replays.value(batch, batch.swaps(frozenset(steps)))

        if at == len(self._row):
            return value(order)
        return (value(order[:place]) + value(()) + value(order) - value(order[place:])) / 2 if place else value(())
