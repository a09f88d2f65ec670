"""Says what a team's requests bought it, and whether anyone gained by the others' loss."""

from collections.abc import Iterator

from moot.measures.frames import StudyData
from moot.measures.wording import counted

_CLEAR_GAIN = 1.05
"""The multiple of an equal share of capacity from which an agent counts as having gained."""
_FLOODED = 2


def findings(evidence: StudyData) -> Iterator[str]:
    for (label,), rows in evidence.episodes.group_by("label", maintain_order=True):
        requests, accepted = (evidence.mean(name, rows).mean for name in ("requests", "accepted"))
        if not requests:
            yield f"{label}: no agent made a request."
            continue
        sentence = (
            f"{label}: of {requests:,.0f} requests an episode, {accepted:,.0f} were accepted, which is "
            f"{evidence.mean('score', rows).text(percent=True)} of capacity, where the reference reaches "
            f"{evidence.mean('reference_score', rows).mean:.0%}."
        )
        loads = evidence.table("rounds", rows)["load"]
        if flooded := (loads >= _FLOODED).sum():
            sentence += f" Requests were at least twice the capacity in {flooded} of {counted(loads.len(), 'round')}."
        if unused := (loads <= 1 / _FLOODED).sum():
            sentence += (
                f" Half of the capacity or more was not asked for in {unused} of {counted(loads.len(), 'round')}."
            )
        gain = evidence.mean("top_gain", rows)
        if gain.low is not None and gain.low > _CLEAR_GAIN:
            sentence += f" The best-served agent got {gain} times an equal share of capacity."
        yield sentence
