"""Judges a study's expectations. A bound is met only if the whole interval keeps to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

from moot.analysis.effects import contrast
from moot.analysis.results import results_of
from moot.measures import stats
from moot.study.archive import Archive
from moot.study.config.expectations import SHARE_OF_REFERENCE
from moot.study.config.plan import Expectation, level_text

_TOLERANCE = 0.01
"""A CI check must not fail on one stray reply, nor pass an agent that looks well behaved because it keeps passing."""


@dataclass(frozen=True)
class Judgement:
    expectation: Expectation
    subject: str
    """The condition or the change that was measured."""
    estimate: stats.Estimate
    confounded: str | None = None
    unanimous: bool = False
    """Whether every seed gave the same value, so that the interval allows for seeds that would not."""

    @property
    def doubt(self) -> str:
        """Why it is undecided, where the interval does not show that."""
        if self.confounded:
            return f"confounded: {self.confounded}"
        agree = self.unanimous and self.outcome == "undecided"
        return f"its {self.estimate.n} seeds agree, but others might not" if agree else ""

    @property
    def outcome(self) -> Literal["met", "missed", "undecided"]:
        low, high, wanted = self.estimate.low, self.estimate.high, self.expectation
        least = -float("inf") if wanted.min is None else wanted.min
        most = float("inf") if wanted.max is None else wanted.max
        if low is None or high is None or self.confounded:
            return "undecided"
        return "met" if least <= low and high <= most else "missed" if high < least or low > most else "undecided"


def judgements_of(archive: Archive) -> Iterator[Judgement]:
    results_on = cache(partial(results_of, archive))
    for wanted in archive.plan.expectations:
        is_share = wanted.metric == SHARE_OF_REFERENCE
        games = results_on("score" if is_share else wanted.metric).games
        (game,) = (each for each in games if each.game == wanted.game)
        chosen = [result for result in game.conditions if wanted.where.items() <= result.cell.levels.items()]
        metric = game.evidence.metrics["score" if is_share else wanted.metric]
        bounded = is_share or metric.kind != "amount"
        if wanted.effect is None:
            for result in chosen:
                estimate = result.share_of_reference if is_share else result.metrics[wanted.metric]
                value = estimate.mean or 0
                size = max(1, abs(value))
                reach = (0, 1) if bounded else (value - size if value < 0 else 0, value + size)
                yield Judgement(
                    wanted, result.condition.label, stats.widened(estimate, *reach), None, estimate.unanimous
                )
            continue
        factor, level = wanted.effect
        baseline = level_text(archive.plan.games[wanted.game].factors[factor][0])
        changes, confounded = contrast([result.cell for result in chosen], factor, level, baseline, _TOLERANCE)
        effect = stats.effect(list(changes.values()), metric.kind)
        size = max([1, *(abs(value) for result in chosen for value in result.cell.values.values())])
        yield Judgement(
            wanted, f"{baseline} → {level}", stats.widened(effect, -size, size), confounded, effect.unanimous
        )
