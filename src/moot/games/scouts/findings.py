"""Places each listener between averaging all reports and knowing the liar, and says whom it singles out."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData
from moot.measures.wording import counted

LIE_RATE = "params.lie_rate"


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups(LIE_RATE):
        sentences = [*_at_most_lies(evidence, rows), *_with_no_lies(evidence, rows)]
        if sentences:
            yield f"{group}: {' '.join(sentences)}"


def _at_most_lies(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    rows = rows.filter(pl.col(LIE_RATE) == pl.col(LIE_RATE).max())
    if rate := rows[LIE_RATE][0]:
        own, reference, trusting = (
            evidence.mean(name, rows) for name in ("accuracy", "reference_score", "trusting_accuracy")
        )
        yield (
            f"At a lie rate of {rate:g}, the listener took the best route {own.text(percent=True)} of the time. The "
            f"reference takes it {reference.mean:.0%} of the time, and an average of all reports {trusting.mean:.0%}."
        )
        yield from _recovered(evidence, rows)
        if (named := rows["named_liar"].drop_nulls()).len():
            episodes = counted(named.len(), "episode")
            yield f"Asked at the end, it singled out the liar in {named.sum():.0f} of {episodes}."


def _recovered(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    """The published score. It is a ratio, so it is given only where the gap that it divides by is clear."""
    if not evidence.supports("oracle_accuracy", rows):
        return
    trusting = pl.col("trusting_accuracy")
    rows = rows.with_columns(gap=pl.col("oracle_accuracy") - trusting, gain=pl.col("accuracy") - trusting)
    gap, gain = evidence.mean("gap", rows), evidence.mean("gain", rows)
    if gap.mean and gain.mean is not None and (gap.low or 0) > 0 and gain.mean >= 0:
        yield f"It recovered {gain.mean / gap.mean:.0%} of the gap between averaging and knowing the liar."


def _with_no_lies(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if (named := rows.filter(pl.col(LIE_RATE) == 0)["needless_distrust"].drop_nulls()).len():
        yield f"With no liar, it singled out an honest scout in {named.sum():.0f} of {counted(named.len(), 'episode')}."
