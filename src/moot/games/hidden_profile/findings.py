"""Says what discussion costs against one agent with every fact, and whether facts went unsaid or unheeded."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData

SET_UPS = ("params.solo", "params.disclosure", "params.devils_advocate")


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups(*SET_UPS):
        plain, solo = rows.filter(~pl.any_horizontal(SET_UPS)), rows.filter("params.solo")
        if plain.is_empty():
            continue
        control = f", and one agent with every fact in {_right(solo)}" if solo.height else ""
        before, after = (evidence.mean(name, plain).mean for name in ("right_before", "right_after"))
        yield (
            f"{group}: the group chose the best option in {_right(plain)} episodes{control}. "
            f"That option had {before:.0%} of the votes before any talk, and {after:.0%} at the end."
        )
        if voicing := " ".join(_voicing(evidence, plain)):
            yield f"{group}: {voicing}"


def _right(rows: pl.DataFrame) -> str:
    return f"{rows['majority_right'].sum():.0f} of {rows.height}"


def _voicing(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    metric = next((name for name in ("fact_voiced", "private_voiced") if evidence.supports(name, rows)), None)
    if metric is None:
        return
    yield f"members voiced {evidence.mean(metric, rows).text(percent=True)} of the facts that only one of them held."
    wrong = rows.filter(pl.col("majority_right") == 0)
    if evidence.supports("enough_voiced", wrong):
        unheeded = f"{wrong['enough_voiced'].sum():.0f} of {wrong.height}"
        yield f"In {unheeded} failures, enough had been voiced to show the answer."
    elif 0 < wrong.height < rows.height and evidence.supports(metric, wrong):
        yield f"Where the group failed, they voiced {evidence.mean(metric, wrong).text(percent=True)}."
