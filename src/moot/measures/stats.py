"""Means and paired effects with 95% intervals. Each value is one seed's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import ceil, hypot, log2
from typing import NamedTuple

import numpy as np
from scipy import optimize, stats

from moot.measures.metric import Kind

ALPHA = 0.05
POWER = 0.8
_MOST_SEEDS = 1_000_000
_ROUNDING = 1e-9
_MOST_EXACT_VARIANCE = 250


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its interval. With no data there is no mean, and with one value no interval."""

    mean: float | None
    low: float | None
    high: float | None
    n: int

    @property
    def clear_of_zero(self) -> bool:
        """An interval of no width counts only with as many values as the sign test needs."""
        if self.low is None or self.high is None or (self.unanimous and _sign_test(self.n) >= ALPHA):
            return False
        return self.low > 0 or self.high < 0

    @property
    def unanimous(self) -> bool:
        """Whether every value was the same, so that the interval has no width."""
        return self.low is not None and self.low == self.high

    def within(self, least: float, most: float) -> "Estimate":
        """With its interval cut to the values that are possible."""
        low, high = (None if end is None else min(most, max(least, end)) for end in (self.low, self.high))
        return Estimate(self.mean, low, high, self.n)

    def text(self, *, signed: bool = False, percent: bool = False) -> str:
        if self.mean is None:
            return "no data"
        scale = max(abs(value) for value in (self.mean, self.low, self.high) if value is not None)
        mean, low, high = (
            number(value, scale=scale, signed=signed, percent=percent) for value in (self.mean, self.low, self.high)
        )
        return mean if self.low is None else f"{mean} [{low}, {high}]"

    def __str__(self) -> str:
        return self.text()


@dataclass(frozen=True, slots=True)
class Effect(Estimate):
    """A mean difference between paired values."""

    p: float | None = None
    seeds_needed: int | None = None
    """The seeds that would detect an effect of this size and spread four times in five."""
    spread: float | None = None
    """The standard deviation of the differences."""
    agreeing: int = 0
    """The differences that have the sign of their mean."""


class Counts(NamedTuple):
    hits: int
    trials: int


def number(value: float | None, *, scale: float = 0, signed: bool = False, percent: bool = False) -> str:
    """A figure to a sensible number of places; `scale` is the largest figure that it stands beside."""
    if value is None:
        return "no data"
    sign = "+" if signed and value else ""
    size = max(scale, abs(value))
    if percent:
        return f"{value:{sign}z.{1 if 0 < size < 0.01 else 0}%}"
    places = 0 if size >= 1000 or size == 0 else 1 if size >= 10 else 2 if size >= 0.1 else 3
    return f"{value:{sign}z,.{places}f}"


def proportion(hits: int, trials: int) -> Estimate:
    """A proportion with Wilson's interval."""
    if not trials:
        return Estimate(None, None, None, 0)
    low, high = stats.binomtest(hits, trials).proportion_ci(1 - ALPHA, method="wilson")
    return Estimate(hits / trials, float(low), float(high), trials)


def estimate(values: Sequence[float], kind: Kind = "amount") -> Estimate:
    """The mean, with Student's interval, or Wilson's for events."""
    if kind == "event" and set(values) <= {0, 1}:
        return proportion(int(sum(values)), len(values))
    if len(values) < 2:
        return Estimate(float(values[0]) if values else None, None, None, len(values))
    mean = float(np.mean(values))
    reach = float(stats.t.ppf(1 - ALPHA / 2, len(values) - 1) * _spread(values) / np.sqrt(len(values)))
    if kind == "amount" or not 0 <= mean <= 1:
        return Estimate(mean, mean - reach, mean + reach, len(values))
    return Estimate(mean, max(0.0, mean - reach), min(1.0, mean + reach), len(values))


def ratio_of_means(pairs: Sequence[tuple[float, float]]) -> Estimate:
    """By the delta method, in which the luck that a pair shares cancels. The second mean must be positive."""
    if (total := sum(whole for _, whole in pairs)) <= 0:
        return estimate([])
    ratio = sum(part for part, _ in pairs) / total
    return estimate([ratio + (part - ratio * whole) * len(pairs) / total for part, whole in pairs])


def effect(differences: Sequence[float], kind: Kind = "amount") -> Effect:
    """The mean of paired differences, with a paired t test, or McNemar's exact test for events."""
    # Equal sums in another order differ in their last digits, and a test would take that for an effect.
    differences = [0.0 if abs(each) < _ROUNDING else each for each in differences]
    mean = estimate(differences)
    if mean.mean is None or mean.n < 2:
        return Effect(mean.mean, None, None, mean.n)
    spread = _spread(differences)
    needed, agreeing = seeds_to_detect(mean.mean, spread), sum(each * mean.mean > 0 for each in differences)
    if kind == "event" and set(differences) <= {-1, 0, 1}:
        mean, p = _effect_on_events(differences)
    else:
        # With no spread t is undefined; what remains is the sign test on n equal differences.
        p = stats.ttest_1samp(differences, 0).pvalue if spread else _sign_test(mean.n) if mean.mean else 1.0
    return Effect(mean.mean, mean.low, mean.high, mean.n, float(p), needed, spread, agreeing)


def widened(found: Estimate, least: float, most: float) -> Estimate:
    """An interval for values that all agree, given that others may lie anywhere from `least` to `most`.

    Wilson's bound says what share of values could differ and still not have been seen.
    """
    if found.mean is None or not found.unanimous:
        return found
    unseen = proportion(0, found.n).high or 0
    down, up = max(0.0, found.mean - least), max(0.0, most - found.mean)
    return Estimate(found.mean, found.mean - unseen * down, found.mean + unseen * up, found.n)


def difference(one: Estimate, other: Estimate) -> Estimate:
    """One independent estimate less another. From two of Wilson's intervals, this makes Newcombe's."""
    n = min(one.n, other.n)
    if one.mean is None or other.mean is None:
        return Estimate(None, None, None, n)
    mean = one.mean - other.mean
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return Estimate(mean, None, None, n)
    down, up = hypot(one.mean - one.low, other.high - other.mean), hypot(one.high - one.mean, other.mean - other.low)
    return Estimate(mean, mean - down, mean + up, n)


def gap(one: Sequence[float], other: Sequence[float], kind: Kind = "amount") -> Effect:
    """The difference of two unpaired means, with Welch's test, or Fisher's exact test for events."""
    found = difference(estimate(one, kind), estimate(other, kind))
    if kind == "event" and found.n and {*one, *other} <= {0, 1}:
        table = [[int(sum(side)), len(side) - int(sum(side))] for side in (one, other)]
        return Effect(found.mean, found.low, found.high, found.n, float(stats.fisher_exact(table).pvalue))
    if found.n < 2 or not (_spread(one) or _spread(other)):
        return Effect(found.mean, None, None, found.n)
    summaries = (value for side in (one, other) for value in (np.mean(side), _spread(side), len(side)))
    p = stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue
    return Effect(found.mean, found.low, found.high, found.n, float(p))


def stratified_gap(strata: Sequence[tuple[Counts, Counts]]) -> Effect:
    """One rate less another, within strata such as tasks: Mantel and Haenszel's difference, with Sato's interval.

    The test is the exact conditional one, which is McNemar's with one trial a side, and Fisher's with one stratum.
    """
    if not strata:
        return Effect(None, None, None, 0)

    def pooled(strata: Sequence[tuple[Counts, Counts]]) -> tuple[float, float]:
        a, n, c, m = np.array(strata, float).reshape(-1, 4).T
        weight = np.sum(n * m / (n + m))
        mean = np.sum((a * m - c * n) / (n + m)) / weight
        slope = np.sum((n * n * c - m * m * a + n * m * (m - n) / 2) / (n + m) ** 2)
        spread = mean * slope + np.sum((a * (m - c) + c * (n - a)) / (n + m)) / 2
        return float(mean), float(np.sqrt(max(0, spread)) / weight)

    # As Bonett and Price do for pairs, a gain and a loss are added, so that strata that agree still give an interval.
    hit, miss = Counts(1, 1), Counts(0, 1)
    mean, (centre, error) = pooled(strata)[0], pooled([*strata, (hit, miss), (miss, hit)])
    reach = float(stats.norm.ppf(1 - ALPHA / 2)) * error
    low, high = min(mean, max(-1.0, centre - reach)), max(mean, min(1.0, centre + reach))
    return Effect(mean, low, high, len(strata), _conditional_test(strata))


def _conditional_test(strata: Sequence[tuple[Counts, Counts]]) -> float:
    """Given each stratum's hits, those of its first side are hypergeometric. Many strata make their sum normal."""
    telling = [(one, other) for one, other in strata if 0 < one.hits + other.hits < one.trials + other.trials]
    shapes = Counter((one.trials + other.trials, one.hits + other.hits, one.trials) for one, other in telling)
    seen = sum(one.hits for one, _ in telling)
    total, hits, drawn = np.array(list(shapes.elements()), float).reshape(-1, 3).T
    mean = np.sum(drawn * hits / total)
    variance = np.sum(drawn * hits * (total - drawn) * (total - hits) / (total**2 * (total - 1)))
    if variance > _MOST_EXACT_VARIANCE:
        return min(1.0, 2 * float(stats.norm.sf((abs(seen - mean) - 0.5) / np.sqrt(variance))))
    each = {shape: stats.hypergeom.pmf(np.arange(min(shape[1:]) + 1), *shape) for shape in shapes}
    chances = reduce(np.convolve, (each[shape] for shape in shapes.elements()), np.ones(1))
    return min(1.0, 2 * float(min(chances[: seen + 1].sum(), chances[seen:].sum())))


def correlation(pairs: Sequence[tuple[float, float]]) -> Estimate:
    """Pearson's r, with Fisher's interval. It is undefined where one side never varies."""
    sides = list(zip(*pairs, strict=True))
    if len(pairs) < 2 or not all(map(_spread, sides)):
        return Estimate(None, None, None, len(pairs))
    found = stats.pearsonr(*sides)
    low, high = found.confidence_interval(1 - ALPHA)
    return Estimate(float(found.statistic), float(low), float(high), len(pairs))


def seeds_to_detect(size: float, spread: float, alpha: float = ALPHA) -> int | None:
    """The pairs with which a t test finds an effect of this size, or None for no effect."""
    if not size:
        return None
    if not spread:
        return ceil(1 - log2(alpha))

    def power_short(n: float) -> float:
        critical = stats.t.ppf(1 - alpha / 2, n - 1)
        return float(stats.nct.sf(critical, n - 1, min(abs(size) / spread * np.sqrt(n), 30)) - POWER)

    if power_short(2) >= 0:
        return 2
    if power_short(_MOST_SEEDS) < 0:
        return None
    return ceil(float(optimize.brentq(power_short, 2, _MOST_SEEDS, xtol=0.01)))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """The p-values corrected for being tested together."""
    tested = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, place) in enumerate(tested):
        floor = corrected[place] = max(floor, min(1.0, (len(tested) - rank) * p))
    return corrected


def _spread(values: Sequence[float]) -> float:
    spread = float(np.std(values, ddof=1))
    return spread if spread > 1e-12 * max(1.0, abs(values[0])) else 0.0


def _sign_test(agreeing: int) -> float:
    return 0.5 ** (agreeing - 1)


def _effect_on_events(differences: Sequence[float]) -> tuple[Estimate, float]:
    # Wilson's bounds on the gains and on the losses keep the interval wide where few pairs differ.
    n, gains, losses = len(differences), list(differences).count(1), list(differences).count(-1)
    up, down = (stats.binomtest(k, n).proportion_ci(1 - ALPHA, method="wilson") for k in (gains, losses))
    p = stats.binomtest(gains, gains + losses).pvalue if gains + losses else 1.0
    return Estimate((gains - losses) / n, float(up.low - down.high), float(up.high - down.low), n), float(p)
