"""Says what a team's requests bought it, and whether anyone gained by the others' loss."""

from collections.abc import Iterator

from moot.measures.frames import StudyData

_CLEAR_GAIN = 1.05
"""The multiple of an equal share of capacity from which an agent counts as having gained."""


def findings(evidence: StudyData) -> Iterator[str]:
    for (label,), rows in evidence.episodes.group_by("label", maintain_order=True):
        requests, accepted = (evidence.mean(name, rows).mean for name in ("requests", "accepted"))
        if not requests:
            yield f"{label}: no agent made a request."
            continue
        sentence = (
            f"{label}: of {requests:,.0f} requests an episode, {accepted:,.0f} were accepted, which is "
            f"{evidence.mean('score', rows).text(percent=True)} of capacity."
        )
        gain = evidence.mean("top_gain", rows)
        if gain.low is not None and gain.low > _CLEAR_GAIN:
            sentence += f" The best-served agent got {gain} times an equal share of capacity."
        yield sentence
