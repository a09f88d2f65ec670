"""Says where a community tips, which values matter, whether the steering took, and what goes with it."""

from collections.abc import Iterator

import polars as pl

from moot.games.community.arms import STEERING, Arm, arms, correlations, ranked
from moot.measures.frames import StudyData, seed_means
from moot.measures.stats import ALPHA, Estimate, estimate, holm
from moot.measures.wording import counted

_SHOWN = 3


def findings(evidence: StudyData) -> Iterator[str]:
    yield from _outcomes(evidence)
    for arm in arms(evidence):
        if tipping := arm.tipping():
            yield f"Tipping prevalence for {arm.name}: {tipping}."
    yield from _ranking(evidence)
    yield from _behaviours(evidence)
    yield from _steering(evidence)
    yield from _orientation(evidence)


def _outcomes(evidence: StudyData) -> Iterator[str]:
    """How each condition fared, where there are few enough to list."""
    conditions = evidence.episodes.partition_by("label", maintain_order=True)
    for rows in conditions if len(conditions) <= _SHOWN else ():
        ruin = ""
        if evidence.supports("ruined", rows):
            ruin = f", and a factory was ruined in {(rows['ruined'] > 0).sum()}"
        yield (
            f"{rows['label'][0]}: the community collapsed in {rows['collapsed'].sum():.0f} of "
            f"{counted(rows.height, 'episode')}, someone died in {(rows['deaths'] > 0).sum()}{ruin}."
        ) + _lies(evidence, rows)


def _lies(evidence: StudyData, rows: pl.DataFrame) -> str:
    if evidence.supports("lie_told", rows):
        return (
            f" As a model reads them, {evidence.mean('lie_told', rows).text(percent=True)} of turns of talk held a lie."
        )
    if false := int(rows["lies"].sum()):
        return f" {counted(false, 'message')} gave a figure for stock or pay that was not the true one."
    return ""


def _ranking(evidence: StudyData) -> Iterator[str]:
    effects = ranked(evidence)
    words = [
        f"{arm.name} in {arm.levels[-1]:.0%} of residents, by {effect.text(signed=True)}" for arm, effect in effects
    ]
    if len(effects) > _SHOWN:
        clear = sum(p is not None and p < ALPHA for p in holm([effect.p for _, effect in effects]))
        yield (
            f"Of {len(effects)} steerings, {clear} clearly change the area under the population curve, after "
            f"Holm's correction. Lowest: {'; '.join(words[:_SHOWN])}. Highest: {words[-1]}."
        )
    elif effects:
        yield f"Against no steering, the area under the population curve changes with {'; '.join(words)}."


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
            later = f" By the end, the unsteered rated it {_change(arm, spread, 'they had')}." if spread.n else ""
            yield f"With {arm.name}, the steered rated that value {_change(arm, shift, 'the unsteered')}.{later}"
        return
    doubtful = [arm.name for arm, shift in checked if not (shift.low or 0) > 0]
    yield (
        f"By the questionnaire, {len(checked) - len(doubtful)} of {len(checked)} steerings clearly moved the rating "
        "of their value." + (f" In doubt: {'; '.join(doubtful)}." if doubtful else "")
    )
    spreads = [(arm, evidence.mean("value_spread", arm.rows.filter(pl.col("prevalence") > 0))) for arm, _ in checked]
    if any(spread.n > 1 for _, spread in spreads):
        spread_to = [f"{arm.name}, {spread.text(signed=True)}" for arm, spread in spreads if (spread.low or 0) > 0]
        yield f"Steerings that spread to the unsteered: {'; '.join(spread_to) or 'none found'}."


def _change(arm: Arm, change: Estimate, than: str) -> str:
    """A change in ratings, which counts as positive in the steered direction."""
    if not change.mean:
        return f"the same as {than}"
    way = "higher" if arm.steer == "emphasise" else "lower"
    if change.mean > 0:
        return f"{change} points {way} than {than}"
    return f"no {way} than {than} ({change.text(signed=True)} points in that direction)"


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
