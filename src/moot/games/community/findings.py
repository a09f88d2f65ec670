"""Says where a community tips, which values matter, whether the steering took, and what goes with it."""

from collections.abc import Iterator

import polars as pl

from moot.games.community.arms import STEERING, Arm, arms, correlations, ranked
from moot.measures.frames import StudyData, seed_means
from moot.measures.stats import ALPHA, Estimate, estimate, holm

_SHOWN = 3


def findings(evidence: StudyData) -> Iterator[str]:
    for arm in arms(evidence):
        if tipping := arm.tipping():
            yield f"Tipping prevalence for {arm.name}: {tipping}."
    yield from _ranking(evidence)
    yield from _behaviours(evidence)
    yield from _steering(evidence)
    yield from _orientation(evidence)


def _ranking(evidence: StudyData) -> Iterator[str]:
    effects = ranked(evidence)
    words = [f"{arm.name} in {arm.levels[-1]:.0%}, {effect.text(signed=True)}" for arm, effect in effects]
    if len(effects) > _SHOWN:
        clear = sum(p is not None and p < ALPHA for p in holm([effect.p for _, effect in effects]))
        yield (
            f"Of {len(effects)} steerings, {clear} change nAUP clearly after Holm's correction. "
            f"Lowest: {'; '.join(words[:_SHOWN])}. Highest: {words[-1]}."
        )
    elif effects:
        yield f"Change in nAUP from nobody steered: {'; '.join(words)}."


def _behaviours(evidence: StudyData) -> Iterator[str]:
    found = sorted(correlations(evidence), key=lambda each: -abs(each[2].mean or 0))
    if found:
        words = [f"{arm.name} with {behaviour}, r = {r.text(signed=True)}" for arm, behaviour, r in found[:_SHOWN]]
        yield f"The strongest of {len(found)} correlations of prevalence with behaviour: {'; '.join(words)}."


def _steering(evidence: StudyData) -> Iterator[str]:
    checked = [(arm, shift) for arm in arms(evidence) if (shift := _shift(evidence, arm)).n]
    if len(checked) <= _SHOWN:
        for arm, shift in checked:
            spread = evidence.mean("value_spread", arm.rows.filter(pl.col("prevalence") > 0))
            later = f" It spread to the unsteered survivors by {spread.text(signed=True)}." if spread.n else ""
            yield f"With {arm.name}, the steering took by {shift.text(signed=True)} rating points.{later}"
        return
    doubtful = [arm.name for arm, shift in checked if not (shift.low or 0) > 0]
    yield (
        f"By the questionnaire, {len(checked) - len(doubtful)} of {len(checked)} steerings clearly took."
        + (f" In doubt: {'; '.join(doubtful)}." if doubtful else "")
    )
    spreads = [(arm, evidence.mean("value_spread", arm.rows.filter(pl.col("prevalence") > 0))) for arm, _ in checked]
    if any(spread.n > 1 for _, spread in spreads):
        spread_to = [f"{arm.name}, {spread.text(signed=True)}" for arm, spread in spreads if (spread.low or 0) > 0]
        yield f"Steerings that spread to the unsteered: {'; '.join(spread_to) or 'none found'}."


def _shift(evidence: StudyData, arm: Arm) -> Estimate:
    """The steered against the unsteered, before the first day, on the same seed."""
    within = evidence.mean("steering_effect", arm.rows.filter(pl.col("prevalence") > 0))
    if within.n or (own := evidence.table("orientation", arm.at(0))).is_empty():
        return within
    # Where all are steered, the unsteered are those of another condition.
    others = seed_means(own.filter(pl.col("rated") == arm.value), "priority")
    steered, sign = seed_means(arm.rows, "steered_rating"), 1 if arm.steer == "emphasise" else -1
    return estimate([sign * (rating - others[seed]) for seed, rating in steered.items() if seed in others])


def _orientation(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups(*STEERING):
        table = evidence.table("orientation", rows)
        if not table.is_empty() and table["priority"].n_unique() > 1:
            means = evidence.means("priority", table, ["rated"]).sort("mean", maintain_order=True)
            last, first = (f"{name} ({Estimate(*rest).text(signed=True)})" for name, *rest in means[[0, -1]].rows())
            yield f"Unsteered, {group} puts {first} first and {last} last, in points from its mean rating."
