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
        right, voiced = (evidence.mean(name, plain).text(percent=True) for name in ("majority_right", "private_voiced"))
        alone = evidence.mean("majority_right", solo)
        control = f", and one agent with every fact in {alone.text(percent=True)}" if alone.n else ""
        yield (
            f"{group}: the group is right in {right} of episodes{control}. "
            f"It voices about {voiced} of its private facts."
        )
        if (wrong := plain.filter(pl.col("majority_right") == 0)).height:
            unheeded = evidence.mean("enough_voiced", wrong).text(percent=True)
            yield f"{group}: in about {unheeded} of the group's failures, enough had been voiced to show the answer."
