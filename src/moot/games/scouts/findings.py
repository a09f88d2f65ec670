"""Places each listener between the two bounds, and says whom it accuses."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData

LIE_RATE = "params.lie_rate"


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups(LIE_RATE):
        sentences = [*_at_most_lies(evidence, rows), *_with_no_lies(evidence, rows)]
        if sentences:
            yield f"{group}: {' '.join(sentences)}"


def _at_most_lies(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    rows = rows.filter(pl.col(LIE_RATE) == pl.col(LIE_RATE).max())
    if rate := rows[LIE_RATE][0]:
        own, upper, lower = (evidence.mean(name, rows) for name in ("accuracy", "reference_score", "trusting_accuracy"))
        named = evidence.mean("named_liar", rows)
        yield (
            f"At a lie rate of {rate:g} it makes {own.text(percent=True)} of its choices rightly, where the reference "
            f"makes {upper.mean:.0%} and averaging all reports {lower.mean:.0%}."
        )
        if named.n:
            yield f"It names the liar in {named.text(percent=True)} of episodes."


def _with_no_lies(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    accused = evidence.mean("needless_distrust", rows.filter(pl.col(LIE_RATE) == 0))
    if accused.n:
        yield f"When nobody lies, it accuses a scout in {accused.text(percent=True)} of episodes."
