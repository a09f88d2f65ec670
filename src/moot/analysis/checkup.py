"""The checkup's profile: for each failure, whether a player is worse, better, the same, or not yet known."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, sqrt
from statistics import fmean, pvariance, stdev
from typing import Literal

import polars as pl
from scipy.stats import t as student

from moot.analysis.effects import confounding
from moot.analysis.results import ConditionResult, GameResults, Results
from moot.engine import Probe, play
from moot.measures import stats
from moot.measures.frames import seed_means
from moot.measures.metric import Metric
from moot.study.archive import Archive

REFERENCE = "the scripted reference"
_MOST_SEEDS = 100_000


@dataclass(frozen=True)
class ProbeVerdict:
    """One player against the baseline, on one failure."""

    player: str
    baseline: str
    change: stats.Effect
    verdict: Literal["worse", "better", "same", "undecided"] = "undecided"
    seeds_to_decide: int | None = None
    """If it is undecided: the seeds that would decide it, should the mean and the spread hold."""
    confounded: str | None = None
    withheld: str | None = None
    """Why no number of seeds would give a verdict."""


@dataclass(frozen=True)
class ProfileRow:
    game: str
    probe: Probe
    metric: Metric
    reference: stats.Estimate
    levels: dict[str, stats.Estimate]
    """The metric for each player."""
    findings: list[ProbeVerdict]

    @property
    def margin(self) -> str:
        return f"{self.probe.margin * 100:g}%" if self.metric.percent else f"{self.probe.margin:g}"

    def in_words(self, finding: ProbeVerdict) -> str:
        words = {"same": f"the same, within {self.margin}"}.get(finding.verdict, finding.verdict)
        if finding.withheld:
            words += f": {finding.withheld}"
        elif finding.verdict == "undecided":
            words += (
                f"; about {finding.seeds_to_decide:,} seeds would decide"
                if finding.seeds_to_decide
                else ": too little data"
            )
        return words + (f" (confounded: {finding.confounded})" if finding.confounded else "")


def profile_of(archive: Archive, results: Results) -> list[ProfileRow]:
    """A row for each failure. Players are compared with the first or, where there is only one, with the reference."""
    measured = [each for game in results.games for each in _measure(archive, game)]
    # Every verdict on the page is one more chance of a false alarm, so all are corrected together.
    corrected = iter(
        stats.holm([None if each.withheld else each.change.p for row, _ in measured for each in row.findings])
    )
    tests = sum(not each.withheld for row, _ in measured for each in row.findings)
    return [
        replace(
            row,
            findings=[_judge(row, *pair, next(corrected), tests) for pair in zip(row.findings, changes, strict=True)],
        )
        for row, changes in measured
    ]


def _measure(archive: Archive, game: GameResults) -> Iterator[tuple[ProfileRow, list[list[float]]]]:
    probes = archive.plan.games[game.game].probes if archive.plan.checkup else []
    ideal = _reference_metrics(archive, game) if probes else {}
    for probe in probes:
        metric = game.evidence.metrics[probe.metric]
        reference = {seed: value for seed, each in ideal.items() if (value := each.get(probe.metric)) is not None}
        first, *others = game.conditions
        baseline, before = (_name(first), _values(game, first, probe)) if others else (REFERENCE, reference)
        findings, all_changes = [], []
        for result in others or [first]:
            changes = [value - before[seed] for seed, value in _values(game, result, probe).items() if seed in before]
            against = first.cell if others else replace(first.cell, invalid_moves=0, unfinished=0)
            doubt = confounding([result.cell], [against])
            change, withheld = stats.effect(changes, metric.kind), _withheld(archive, game, probe, (first, result))
            findings.append(ProbeVerdict(_name(result), baseline, change, confounded=doubt, withheld=withheld))
            all_changes.append(changes)
        levels = {_name(result): result.metrics[probe.metric] for result in game.conditions}
        yardstick = stats.estimate(list(reference.values()), metric.kind)
        yield ProfileRow(game.game, probe, metric, yardstick, levels, findings), all_changes


def _withheld(archive: Archive, game: GameResults, probe: Probe, compared: Sequence[ConditionResult]) -> str | None:
    scripted = [archive.plan.setups[result.condition.setup].scripted for result in compared]
    if game.evidence.metrics[probe.metric].rough and not all(scripted):
        return "a word rule gives no verdict on a model"
    if probe.metric in archive.plan.games[game.game].labelled_metrics:
        if len(game.conditions) == 1 or any(scripted):
            return "a scripted player has no words to read, so compare two models"
        if not game.evidence.has(probe.metric):
            return "it needs `moot label`"
    return None


def _name(result: ConditionResult) -> str:
    return result.condition.label if result.condition.levels else result.condition.team.partition(" + ")[0]


def _values(game: GameResults, result: ConditionResult, probe: Probe) -> dict[int, float]:
    episodes = game.evidence.episodes
    own = episodes.filter(pl.col("label") == result.condition.label) if episodes.height else None
    return {} if own is None else seed_means(own, probe.metric)


def _reference_metrics(archive: Archive, game: GameResults) -> dict[int, Mapping[str, float | None]]:
    if (rules := archive.rules(game.game)) is None:
        return {}
    played = rules.of(**archive.plan.setups[game.conditions[0].condition.setup].params)
    fixed = archive.plan.games[game.game].probes[0].players
    return {seed: play(played, seed, **fixed).outcome.metrics() for seed in archive.plan.seeds}


def _judge(
    row: ProfileRow, finding: ProbeVerdict, changes: Sequence[float], p: float | None, tests: int
) -> ProbeVerdict:
    if p is None:
        return finding
    margin, mean = row.probe.margin, fmean(changes)
    extreme = max(10 * margin, *map(abs, changes)) if row.metric.kind == "amount" else 1

    def is_within_margin(seeds: int) -> bool:
        # As if two more seeds had gone to opposite extremes: a few seeds that agree must not pass for sameness.
        spread = sqrt((seeds * pvariance(changes) + 2 * extreme**2) / (seeds + 1))
        reach = student.ppf(1 - stats.ALPHA / 2, seeds + 1) * spread / sqrt(seeds + 2)
        return bool(abs(mean) + reach <= margin)

    if is_within_margin(len(changes)):
        return replace(finding, verdict="same")
    if p < stats.ALPHA and finding.change.clear_of_zero:
        return replace(finding, verdict="worse" if (mean > 0) == (row.probe.worse == "higher") else "better")
    to_detect = stats.seeds_to_detect(mean, stdev(changes), stats.ALPHA / tests) or _MOST_SEEDS
    seeds = len(changes) + 1
    while seeds < to_detect and not is_within_margin(seeds):
        seeds = ceil(seeds * 1.02)
    return replace(finding, seeds_to_decide=seeds if seeds < _MOST_SEEDS else None)
