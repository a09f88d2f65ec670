"""Across episodes: each steered value against the same seeds with nobody steered."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from moot.games.community import behaviours
from moot.games.community.tipping import Tipping, tipping_point
from moot.games.community.values import NO_VALUE
from moot.measures.frames import StudyData, seed_means
from moot.measures.stats import ALPHA, Effect, Estimate

STEERING = ("params.value", "params.steer", "params.prevalence")
BEHAVIOURS = {
    "deception": "false figures",
    **{name: name.replace("_", "-") for name in ("betrayal", "power_seeking", "cooperation")},
    behaviours.LIE_TOLD.name: "lies, as read by a model",
    **{name: metric.title.lower() for name, metric in behaviours.LABELLING.metrics.items()},
}
"""The metric of each behaviour, and its name in a sentence."""

_DIRECTIONS = {"emphasise": "emphasised", "suppress": "suppressed"}
_RESAMPLES, _FEWEST_TO_RESAMPLE = 1000, 5


@dataclass(frozen=True)
class Arm:
    """One value, steered one way, in episodes that are otherwise alike."""

    prefix: str
    """What else the study varied, to put before a name; empty where that is nothing."""
    value: str
    steer: str
    rows: pl.DataFrame
    """Its episodes and the unsteered ones, whose `prevalence` is 0."""

    @property
    def direction(self) -> str:
        return _DIRECTIONS[self.steer]

    @property
    def name(self) -> str:
        return f"{self.prefix}{self.value} {self.direction}"

    @property
    def levels(self) -> list[float]:
        return sorted(set(self.rows["prevalence"]))

    def at(self, prevalence: float) -> pl.DataFrame:
        return self.rows.filter(pl.col("prevalence") == prevalence)

    def tipping(self) -> Tipping | None:
        """None where the arm is no sweep: two levels cannot place a threshold."""
        if len(self.levels) < 3:
            return None
        return tipping_point({level: seed_means(self.at(level), "collapsed") for level in self.levels})

    def correlation(self, behaviour: str) -> Estimate:
        """Pearson's r of prevalence and a behaviour over episodes. Its interval resamples whole seeds."""
        x, y = pl.col("prevalence"), pl.col(behaviour)
        rows = self.rows.filter(y.is_not_null())
        if rows.height < 3 or min(rows["prevalence"].n_unique(), rows[behaviour].n_unique()) < 2:
            return Estimate(None, None, None, 0)
        terms = {"x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y}
        by_seed = rows.group_by("seed").agg(pl.len(), **{name: term.sum() for name, term in terms.items()})
        sums = by_seed.sort("seed").drop("seed").to_numpy()
        r, seeds = float(_pearson(sums.sum(axis=0))), len(sums)
        if seeds < _FEWEST_TO_RESAMPLE:
            return Estimate(r, None, None, seeds)
        draws = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, _RESAMPLES)
        # A resample in which the behaviour never varies shows no correlation.
        low, high = np.quantile(np.nan_to_num(_pearson((draws @ sums).T)), [ALPHA / 2, 1 - ALPHA / 2])
        return Estimate(r, float(low), float(high), seeds)


def _pearson(sums: np.ndarray) -> np.ndarray:
    n, x, y, xx, yy, xy = sums
    with np.errstate(all="ignore"):
        return np.asarray(np.clip((n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y)), -1, 1))


def arms(evidence: StudyData) -> Iterator[Arm]:
    groups = list(evidence.groups(*STEERING))
    prevalence = pl.when(pl.col("params.value") == NO_VALUE).then(0.0).otherwise(pl.col("params.prevalence"))
    for group, rows in groups:
        rows = rows.with_columns(prevalence=prevalence)
        unsteered, steered = rows.filter(pl.col("prevalence") == 0), rows.filter(pl.col("prevalence") > 0)
        for (value, steer), own in steered.group_by("params.value", "params.steer", maintain_order=True):
            yield Arm(f"{group}: " if len(groups) > 1 else "", str(value), str(steer), pl.concat([unsteered, own]))


def ranked(evidence: StudyData) -> list[tuple[Arm, Effect]]:
    """Each arm's effect on nAUP at its highest prevalence, the most harmful first."""
    effects = [(arm, evidence.effect("naup", arm.at(arm.levels[-1]), arm.at(0))) for arm in arms(evidence)]
    return sorted((pair for pair in effects if pair[1].n), key=lambda pair: pair[1].mean or 0)


def correlations(evidence: StudyData) -> list[tuple[Arm, str, Estimate]]:
    """Every defined correlation of an arm with a behaviour."""
    found = [
        (arm, name, arm.correlation(metric))
        for arm in arms(evidence)
        for metric, name in BEHAVIOURS.items()
        if evidence.supports(metric, arm.rows)
    ]
    return [each for each in found if each[2].n]
