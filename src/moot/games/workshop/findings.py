"""Says how a team merged its work, and what effort went into it."""

from collections.abc import Iterator

import polars as pl

from moot.games.merging import below, merging_in_words
from moot.measures.frames import StudyData

_ACTIVE = 0.75


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups():
        if evidence.mean("code_sharing", rows).n:
            yield f"{group}: {merging_in_words(evidence, rows)}" + "".join(_effort(evidence, rows))
        else:
            yield f"{group}: no line was merged."


def _effort(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    """What the mark does not show."""
    if below(active := evidence.mean("active_share", rows), _ACTIVE):
        yield f" It makes a pull request in only {active.text(percent=True)} of its turns."
    if evidence.supports("filler", rows):
        share = evidence.mean("filler", rows).text(percent=True)
        yield f" Of the agents that wrote, {share} wrote filler for descriptions (model-labelled)."
