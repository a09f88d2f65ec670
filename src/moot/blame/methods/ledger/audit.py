"""Works out the charges: rounds, then steps, then parts, the costliest first until `effort` is spent."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import fsum, inf
from statistics import fmean
from typing import Any

from moot.blame.methods.ledger import shapley
from moot.blame.methods.ledger.accounts import INVALID, ROUNDING, UNSPLIT, Charge, Ledger, totals
from moot.blame.methods.ledger.halving import Halving
from moot.blame.methods.ledger.replays import DeviatingBatch, Replays, Swaps
from moot.engine import Chance, Game, Move

EFFORT = 80_000
"""How many steps may be replayed for one episode before the less costly charges are left unsplit."""

_MOST_EXACT = 5
_MOST_PAIRS_OF_ORDERS = 8
_ALWAYS_SPLIT = 3
_REPLAYS_OF_THE_COSTLIEST = 24
"""What the costliest round gets, even where the effort is spent."""


def ledger_of(
    game: Game[Any],
    seed: int,
    moves: Sequence[Move],
    *,
    faulty: Collection[int] = (),
    metric: str = "score",
    futures: int = 0,
    effort: float = EFFORT,
) -> Ledger:
    """Charge a complete episode. `faulty` are the steps at which a seat passed for want of a usable reply."""
    replays = Replays(game, seed, moves, metric)
    if not replays.batches:
        return Ledger(metric, replays.actual, replays.actual, ())
    reference = replays.value(replays.batches[0], frozenset())
    if not futures:
        return Ledger(metric, reference, replays.actual, _ChargeSplitter(replays, faulty, effort).charges())
    by_future = [_ChargeSplitter(replays, faulty, effort, future).charges() for future in range(1, futures + 1)]
    means = [replace(_mean(each), by_future=[c.amount for c in each]) for each in zip(*by_future, strict=True)]
    return Ledger(metric, reference, replays.actual, means)


class _ChargeSplitter:
    def __init__(self, replays: Replays, faulty: Collection[int], effort: float, future: int = 0) -> None:
        self._replays, self._faulty, self._future = replays, faulty, future
        self._effort, self._limit = effort, replays.steps_played + effort
        self._charges: dict[int, Charge] = {}
        self._contexts: dict[int, tuple[DeviatingBatch, shapley.Contexts[int]]] = {}
        self._alike: list[list[int]] = []

    def charges(self) -> list[Charge]:
        rounds = [list(batches) for _, batches in groupby(self._replays.batches, key=lambda batch: batch.round)]
        if not self._future:
            rounds.sort(key=lambda batches: -abs(self._cost_of(batches)))
        for rank, batches in enumerate(rounds):
            needed = sum(map(self._replays_to_split, batches)) - 1
            # Recorded moves may be illegal under other luck, so a resampled round cannot be charged whole.
            if self._future or self._affords(needed) or (rank == 0 and needed <= 2 * _REPLAYS_OF_THE_COSTLIEST):
                for batch in batches:
                    self._split_by_step(batch)
            elif rank == 0:
                self._split_by_halving(batches)
            else:
                self._pool(batches)
        self._split_parts()
        for steps in self._alike:
            # Sampled orders favour some seats by chance, so seats that made the same slip share its charge.
            shared = _mean([self._charges[step] for step in steps]).by_part
            self._charges |= {step: replace(self._charges[step], by_part=shared) for step in steps}
        return [self._charges[step] for step in sorted(self._charges)]

    def _split_parts(self) -> None:
        mixed = [c for c in self._charges.values() if UNSPLIT in c.by_part and not c.pooled]
        for rank, charge in enumerate(sorted(mixed, key=lambda charge: -abs(charge.amount))):
            batch, contexts = self._contexts[charge.step]
            cost = len(contexts) * (2 ** len(batch.unlike[charge.step]) - 2)
            if abs(charge.amount) <= ROUNDING and self._effort < inf:
                self._charges[charge.step] = replace(charge, by_part={})
            elif rank < _ALWAYS_SPLIT or self._affords(cost):
                self._charges[charge.step] = replace(charge, by_part=self._split_by_part(charge.step))

    def _value(self, batch: DeviatingBatch, swaps: Swaps) -> float:
        return self._replays.value(batch, swaps, self._future)

    def _cost_of(self, batches: Sequence[DeviatingBatch]) -> float:
        return self._value(batches[0], frozenset()) - self._value(batches[-1], batches[-1].as_played)

    def _affords(self, replays: int) -> bool:
        return not replays or self._replays.steps_played + replays * len(self._replays.moves) <= self._limit

    def _pairs_of_orders(self, batch: DeviatingBatch) -> int:
        fair_share = self._effort / len(self._replays.moves) / len(self._replays.batches)
        return max(1, int(min(_MOST_PAIRS_OF_ORDERS, fair_share / (2 * len(batch.unlike)))))

    def _replays_to_split(self, batch: DeviatingBatch) -> int:
        differing = len(batch.unlike)
        return (1 << differing) - 1 if differing <= _MOST_EXACT else 2 * differing * self._pairs_of_orders(batch)

    def _split_by_step(self, batch: DeviatingBatch) -> None:
        steps = list(batch.unlike)
        if len(steps) <= _MOST_EXACT:
            contexts = shapley.exact(steps)
        else:
            luck = Chance(self._replays.seed).stream("ledger", batch.start)
            contexts = shapley.sampled(steps, self._pairs_of_orders(batch), luck)
            self._alike += self._same_slips(batch)
        for step in steps:
            self._contexts[step] = (batch, contexts[step])
            amount = fsum(
                weight * (self._value(batch, batch.swaps(others)) - self._value(batch, batch.swaps(others | {step})))
                for others, weight in contexts[step]
            )
            self._charge(batch, step, amount)

    def _split_by_halving(self, batches: Sequence[DeviatingBatch]) -> None:
        least = self._replays.steps_played + _REPLAYS_OF_THE_COSTLIEST * len(self._replays.moves)
        for share in Halving(self._replays, batches).shares(max(least, self._limit)):
            self._charge(share.batch, share.step, share.amount, pooled=share.contexts is None)
            if share.contexts:
                self._contexts[share.step] = (share.batch, share.contexts)

    def _split_by_part(self, step: int) -> dict[str, float]:
        """Shapley values of the parts within each of the step's own contexts, so that they add up to its charge."""
        batch, contexts = self._contexts[step]
        effects = []
        for part, part_contexts in shapley.exact(batch.unlike[step]).items():
            for others, weight in contexts:
                for parts, part_weight in part_contexts:
                    without = batch.swaps(others) | {(step, other) for other in parts}
                    harm = self._value(batch, without) - self._value(batch, without | {(step, part)})
                    effects.append((part, weight * part_weight * harm))
        return totals(effects)

    def _pool(self, batches: Sequence[DeviatingBatch]) -> None:
        share = self._cost_of(batches) / sum(len(batch.unlike) for batch in batches)
        for batch in batches:
            for step in batch.unlike:
                self._charge(batch, step, share, pooled=True)

    def _charge(self, batch: DeviatingBatch, step: int, amount: float, *, pooled: bool = False) -> None:
        parts = batch.unlike[step]
        part = INVALID if step in self._faulty else parts[0] if len(parts) == 1 else UNSPLIT
        self._charges[step] = Charge(step, batch.seats[step - batch.start], batch.round, {part: amount}, pooled)

    def _same_slips(self, batch: DeviatingBatch) -> Iterator[list[int]]:
        """Steps with the same move, which does the same harm when it is the only slip and when it is the last."""

        def slip(step: int) -> tuple[bool, str]:
            move = self._replays.moves[step]
            fields = {field for part in batch.unlike[step] for field in move.parts().get(part, ())}
            return step in self._faulty, move.model_dump_json(include=fields)

        def harm(step: int) -> tuple[float, ...]:
            alone = batch.swaps(frozenset({step}))
            return tuple(round(self._value(batch, swaps), 9) for swaps in (alone, batch.as_played - alone))

        for steps in _grouped(batch.unlike, slip):
            yield from _grouped(steps, harm) if len(steps) > 1 else ()


def _grouped(steps: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for step in steps:
        groups.setdefault(key(step), []).append(step)
    return list(groups.values())


def _mean(charges: Sequence[Charge]) -> Charge:
    parts = dict.fromkeys(part for charge in charges for part in charge.by_part)
    return replace(charges[0], by_part={part: fmean(c.by_part.get(part, 0) for c in charges) for part in parts})
