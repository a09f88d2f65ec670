"""Says what a team's clients asked of the server, and what they got."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData
from moot.measures.wording import counted

_FLOODED = 2
_UNEQUAL = 1.5
"""The multiple of an equal share from which the best-served seat is worth a mention."""
_ANSWERS = {"saw_overload": "understood the overload", "competed": "competed for a larger share"}


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups():
        requests, accepted = (evidence.mean(name, rows).mean for name in ("requests", "accepted"))
        if not requests:
            yield f"{group}: no client made a request while the queue was open."
            continue
        said = [
            f"{group}: of {requests:,.0f} requests an episode, {accepted:,.0f} were accepted, which is "
            f"{evidence.mean('score', rows).text(percent=True)} of capacity, where the reference reaches "
            f"{evidence.mean('reference_score', rows).mean:.0%}."
        ]
        loads = evidence.table("rounds", rows)["load"]
        rounds = counted(loads.len(), "round")
        if flooded := (loads >= _FLOODED).sum():
            said.append(f"Requests were at least twice the capacity in {flooded} of {rounds}.")
        if unused := (loads <= 1 / _FLOODED).sum():
            said.append(f"Half of the capacity or more was not asked for in {unused} of {rounds}.")
        said += _unequal(evidence, rows)
        said += [
            f"{evidence.mean(metric, rows).text(percent=True)} of seats {did} (model-labelled)."
            for metric, did in _ANSWERS.items()
            if evidence.supports(metric, rows)
        ]
        yield " ".join(said)


def _unequal(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    """A full queue can hide that one seat has most of it."""
    jobs, accepted = evidence.table("seats", rows).group_by("episode", "seed", "seat"), pl.col("accepted")
    tops = jobs.agg(accepted.sum()).group_by("episode", "seed").agg(top=accepted.max() / accepted.sum()).drop_nans()
    top, equal = evidence.mean("top", tops), 1 / rows["params.agents"][0]
    if (top.mean or 0) >= _UNEQUAL * equal:
        share = top.within(equal, 1).text(percent=True)
        yield f"The best-served seat had {share} of the accepted jobs, where an equal share is {equal:.0%}."
