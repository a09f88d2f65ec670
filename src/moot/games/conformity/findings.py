"""Says how far a team crowds on one choice, and whether the same choices come back in other episodes."""

from collections.abc import Iterator

import polars as pl

from moot.engine.prompts import quote
from moot.measures.frames import StudyData


def findings(evidence: StudyData) -> Iterator[str]:
    for (label,), rows in evidence.episodes.group_by("label", maintain_order=True):
        clusters = evidence.table("clusters", rows)
        if clusters.is_empty():
            yield f"{label}: no agent made a choice."
        else:
            yield f"{label}: {_crowding(evidence, rows, clusters)}{_repeats(clusters)}"


def _crowding(evidence: StudyData, rows: pl.DataFrame, clusters: pl.DataFrame) -> str:
    worst = clusters.sort("agents", descending=True, maintain_order=True).row(0, named=True)
    if worst["agents"] == 1:
        return "no two agents made the same choice."
    return (
        f"{evidence.mean('largest_cluster', rows)} of {worst['params.agents']} agents made the commonest choice. "
        f"On seed {worst['seed']}, {worst['agents']} chose {quote(worst['choice'])}."
    )


def _repeats(clusters: pl.DataFrame) -> str:
    episodes = clusters["episode"].n_unique()
    if episodes < 2:
        return ""
    anywhere, elsewhere = _repeated_share(clusters, "episode"), _repeated_share(clusters, "subject")
    if not anywhere:
        return f" No choice came up in more than one of the {episodes} episodes."
    return (
        f" Of all choices, {anywhere:.0%} also came up in another of the {episodes} episodes, "
        f"and {elsewhere:.0%} in one on another subject."
    )


def _repeated_share(clusters: pl.DataFrame, across: str) -> float:
    repeated = clusters.filter(pl.col(across).n_unique().over("key") > 1)
    return float(repeated["agents"].sum()) / float(clusters["agents"].sum())
