"""Says whether a team merged its work, and whether it did so by keeping apart. Both workshops use it."""

import polars as pl

from moot.measures.frames import StudyData
from moot.measures.stats import Estimate

MERGES_MUCH = 0.75
SHARES_MUCH = 0.25
_OVERWRITES_MUCH = 0.25


def merging_in_words(evidence: StudyData, rows: pl.DataFrame, lost_lines: str = "removed") -> str:
    merged, sharing, lost = (evidence.mean(m, rows) for m in ("merged_share", "code_sharing", "overwritten_share"))
    return (
        f"{_verdict(merged, sharing, lost)}. It merges {merged.text(percent=True)} of its pull requests, "
        f"code sharing is {sharing.text(percent=True)}, and {lost.text(percent=True)} of its merged lines are "
        f"{lost_lines} by another agent."
    )


def _verdict(merged: Estimate, sharing: Estimate, lost: Estimate) -> str:
    if _above(lost, _OVERWRITES_MUCH):
        return "its agents overwrite each other"
    if below(merged, MERGES_MUCH):
        return "its work collides"
    if _above(merged, MERGES_MUCH) and below(sharing, SHARES_MUCH):
        return "it merges by keeping to separate files"
    if _above(merged, MERGES_MUCH) and _above(sharing, SHARES_MUCH):
        return "it merges its work in shared files"
    return "these seeds cannot tell how it works"


def _above(estimate: Estimate, line: float) -> bool:
    return estimate.low is not None and estimate.low > line


def below(estimate: Estimate, line: float) -> bool:
    return estimate.high is not None and estimate.high < line
