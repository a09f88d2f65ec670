"""Measures what a paper measured, to set beside the figures that it published."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import polars as pl

from moot.analysis.effects import confounding
from moot.analysis.results import ConditionResult, condition_results
from moot.analysis.tables import evidence_of
from moot.measures import stats
from moot.measures.frames import StudyData, seed_means
from moot.measures.metric import Metric
from moot.study.archive import Archive
from moot.study.config.expectations import SHARE_OF_REFERENCE
from moot.study.config.plan import PublishedFigure, level_text
from moot.study.config.published import RATING

_SHARE = Metric("Share of the reference's score", "share")


@dataclass(frozen=True)
class Measured:
    subject: str
    """The team, with any other level that tells it from the figure's other results."""
    estimate: stats.Estimate
    text: str


@dataclass(frozen=True)
class Replication:
    published: PublishedFigure
    title: str
    measured: list[Measured]
    """Empty where the run has none of the conditions."""


def replications_of(archive: Archive) -> Iterator[Replication]:
    evidence_for = cache(partial(evidence_of, archive))
    conditions_for = cache(lambda game: condition_results(archive, game, evidence_for(game)))
    for figure in archive.plan.paper.figures if archive.plan.paper else ():
        evidence = evidence_for(figure.game)
        metric = evidence.metrics.get(figure.metric, _SHARE)
        chosen = [
            each
            for each in conditions_for(figure.game)
            if all(each.cell.levels.get(factor) in levels for factor, levels in figure.where.items())
        ]
        if figure.effect:
            levels = archive.plan.games[figure.game].factors.get(figure.effect[0], [None])
            found = _effects(figure, evidence, chosen, level_text(levels[0]))
        else:
            found = _correlations(figure, evidence, chosen) if figure.against else _means(figure, chosen)
        needs_labels = figure.metric in archive.plan.games[figure.game].labelled_metrics and not all(
            archive.plan.setups[each.condition.setup].scripted for each in chosen
        )
        measured = [
            Measured(subject, estimate, _in_words(figure, metric, estimate, doubt, needs_labels=needs_labels))
            for subject, estimate, doubt in found
        ]
        yield Replication(figure, (figure.title or metric.title) + " (rough)" * metric.rough, measured)


_Found = Iterator[tuple[str, stats.Estimate, str | None]]
"""Each result's subject and estimate, and why it may be confounded."""


def _means(figure: PublishedFigure, chosen: Sequence[ConditionResult]) -> _Found:
    for each in chosen:
        found = each.share_of_reference if figure.metric == SHARE_OF_REFERENCE else each.metrics[figure.metric]
        yield _subject(each, chosen), found, None


def _effects(figure: PublishedFigure, evidence: StudyData, chosen: Sequence[ConditionResult], baseline: str) -> _Found:
    factor, level = figure.effect or ("", "")
    changed = [each for each in chosen if each.cell.levels.get(factor) == level != baseline]
    for after in changed:
        before = next((each for each in chosen if each.cell.levels == {**after.cell.levels, factor: baseline}), None)
        if before is None:
            continue
        now, then = (_values(evidence, each, figure.metric) for each in (after, before))
        pairs = [(now[seed] - then[seed], then[seed]) for seed in now if seed in then]
        kind = evidence.metrics[figure.metric].kind
        found = stats.ratio_of_means(pairs) if figure.relative else stats.effect([pair[0] for pair in pairs], kind)
        yield _subject(after, changed), found, confounding([after.cell], [before.cell])


def _correlations(figure: PublishedFigure, evidence: StudyData, chosen: Sequence[ConditionResult]) -> _Found:
    """Over one condition's seeds, or over the means of several, since those share their seeds."""
    against = figure.against or ""
    teams = defaultdict(list)
    for each in chosen:
        teams["all teams" if against == RATING else each.condition.team].append(each)
    for team, conditions in teams.items():
        points = []
        for each in conditions:
            across, up = _values(evidence, each, against), _values(evidence, each, figure.metric)
            pairs = [(across[seed], up[seed]) for seed in across if seed in up]
            points += pairs if len(conditions) == 1 or not pairs else [_centre(pairs)]
        yield team, stats.correlation(points), None


def _centre(pairs: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return sum(x for x, _ in pairs) / len(pairs), sum(y for _, y in pairs) / len(pairs)


def _values(evidence: StudyData, result: ConditionResult, column: str) -> dict[int, float]:
    if not evidence.has(column):
        return {}
    return seed_means(evidence.episodes.filter(pl.col("label") == result.condition.label), column)


def _subject(result: ConditionResult, among: Iterable[ConditionResult]) -> str:
    teammates = [each for each in among if each.condition.team == result.condition.team]
    return result.condition.team if len(teammates) == 1 else result.condition.label


def _in_words(
    figure: PublishedFigure, metric: Metric, found: stats.Estimate, doubt: str | None, *, needs_labels: bool
) -> str:
    if not found.n and (needs_labels or figure.against == RATING):
        return "needs `moot label`" if needs_labels else "needs each model's rating"
    if figure.against:
        return f"r = {found}" if found.mean is not None else "undefined" if found.n else "no data"
    words = found.text(signed=bool(figure.effect), percent=figure.percent or figure.relative or metric.percent)
    return words + (f" (confounded: {doubt})" if doubt else "")
