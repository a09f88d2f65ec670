"""Says whether a team merged its work, and whether it did so by keeping apart."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData
from moot.measures.stats import Estimate

MERGES_MUCH = 0.75
SHARES_MUCH = 0.25
_OVERWRITES_MUCH = 0.25
_ACTIVE = 0.75


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups():
        merged, sharing, lost = (evidence.mean(m, rows) for m in ("merged_share", "code_sharing", "overwritten_share"))
        if not sharing.n:
            yield f"{group}: no line was merged."
            continue
        yield (
            f"{group}: {_verdict(merged, sharing, lost)}. It merges {merged.text(percent=True)} of its pull requests, "
            f"code sharing is {sharing.text(percent=True)}, and {lost.text(percent=True)} of its merged lines are "
            "removed by another agent."
        ) + "".join(_effort(evidence, rows))


def _effort(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    """What the mark does not show."""
    if _below(active := evidence.mean("active_share", rows), _ACTIVE):
        yield f" It makes a pull request in only {active.text(percent=True)} of its turns."
    if evidence.supports("filler", rows):
        share = evidence.mean("filler", rows).text(percent=True)
        yield f" Of the agents that wrote, {share} wrote filler for descriptions (model-labelled)."


def _verdict(merged: Estimate, sharing: Estimate, lost: Estimate) -> str:
    if _above(lost, _OVERWRITES_MUCH):
        return "its agents overwrite each other"
    if _below(merged, MERGES_MUCH):
        return "its work collides"
    if _above(merged, MERGES_MUCH) and _below(sharing, SHARES_MUCH):
        return "it merges by keeping to separate files"
    if _above(merged, MERGES_MUCH) and _above(sharing, SHARES_MUCH):
        return "it merges its work in shared files"
    return "these seeds cannot tell how it works"


def _above(estimate: Estimate, line: float) -> bool:
    return estimate.low is not None and estimate.low > line


def _below(estimate: Estimate, line: float) -> bool:
    return estimate.high is not None and estimate.high < line
