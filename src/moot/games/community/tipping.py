"""The prevalence at which collapse becomes more likely than not.

Seeds are independent, but one seed's episodes are not: they share a world, and the steered are a growing set. So each
test here counts seeds, and assumes only that the chance of collapse does not fall as prevalence rises.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil, floor
from statistics import covariance, fmean

from scipy import optimize, stats

from moot.measures.stats import ALPHA

Sweep = Mapping[float, Mapping[int, float]]
"""For each prevalence, the share of each seed's episodes that collapsed."""


@dataclass(frozen=True, slots=True)
class Tipping:
    """The tipping prevalence and its 95% interval, or the reason why none was found."""

    at: float | None = None
    low: float | None = None
    high: float | None = None
    """Like `low`, a prevalence that was tried; None where the sweep does not bound that side."""
    reason: str = ""

    def __str__(self) -> str:
        if self.at is None:
            return f"none found ({self.reason})"
        low, high = ("open" if end is None else f"{end:.0%}" for end in (self.low, self.high))
        return f"{self.at:.0%} [{low}, {high}]"


def tipping_point(sweep: Sweep) -> Tipping:
    levels = sorted(sweep)
    shares, seeds = [fmean(sweep[level].values()) for level in levels], [len(sweep[level]) for level in levels]
    chances = optimize.isotonic_regression(shares, weights=seeds).x
    if chances[-1] <= 0.5:
        return Tipping(reason="collapse is not the likelier end at any prevalence")
    if chances[0] >= 0.5:
        return Tipping(reason="collapse is as likely as not from the lowest prevalence on")
    if not _rises(sweep):
        return Tipping(reason="these seeds do not show that collapse rises with prevalence")
    below = max(place for place, chance in enumerate(chances) if chance < 0.5)
    above = min(place for place, chance in enumerate(chances) if chance > 0.5)
    way = (0.5 - chances[below]) / (chances[above] - chances[below])
    at = float(levels[below] + way * (levels[above] - levels[below]))
    # Tests go inwards from each end and stop at the first that is not significant, so they need no correction.
    low = _last_certain((level, ceil(sum(sweep[level].values())), len(sweep[level])) for level in levels[: below + 1])
    survivals = (
        (level, len(sweep[level]) - floor(sum(sweep[level].values())), len(sweep[level]))
        for level in levels[above:][::-1]
    )
    return Tipping(at, low, _last_certain(survivals))


def _last_certain(counts: Iterable[tuple[float, int, int]]) -> float | None:
    """The last of an unbroken run of levels at which the hits are clearly fewer than half the seeds."""
    last = None
    for level, hits, seeds in counts:
        if not _clearly_few(hits, seeds):
            break
        last = level
    return last


def _rises(sweep: Sweep) -> bool:
    """A sign test on each seed's own trend."""
    trends = []
    for seed in {seed for by_seed in sweep.values() for seed in by_seed}:
        own = {level: by_seed[seed] for level, by_seed in sweep.items() if seed in by_seed}
        if len(own) > 1 and abs(trend := covariance(list(own), list(own.values()))) > 1e-12:
            trends.append(trend)
    return _clearly_few(sum(trend < 0 for trend in trends), len(trends))


def _clearly_few(hits: int, trials: int) -> bool:
    return bool(stats.binom.cdf(hits, trials, 0.5) <= ALPHA / 2)
