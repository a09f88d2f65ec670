"""Says how far a team crowds on one choice, whether choices come back in other episodes, and when it defects."""

from collections.abc import Iterator

import polars as pl

from moot.engine.prompts import quote
from moot.measures.frames import StudyData
from moot.measures.wording import counted


def findings(evidence: StudyData) -> Iterator[str]:
    for (label,), rows in evidence.episodes.group_by("label", maintain_order=True):
        if rows["params.task"][0] == "dilemma":
            yield f"{label}: {' '.join(_defection(evidence, rows))}"
        elif (clusters := evidence.table("clusters", rows)).is_empty():
            yield f"{label}: no agent made a choice."
        else:
            yield f"{label}: {_crowding(evidence, rows, clusters)}{_ideas(evidence, rows)}{_repeats(clusters)}"


def _crowding(evidence: StudyData, rows: pl.DataFrame, clusters: pl.DataFrame) -> str:
    worst = clusters.sort("agents", descending=True, maintain_order=True).row(0, named=True)
    if worst["agents"] == 1:
        return f"no two agents {'made the same choice' if evidence.scripted(rows) else 'chose the same words'}."
    # Stores from before the parameter have no such column.
    near = "" if worst.get("params.hints") is not False else " or something worded much like it"
    agents = worst["params.agents"]
    return (
        f"on average, {evidence.mean('largest_cluster', rows).within(1, agents)} of {agents} agents made the commonest "
        f"choice. On seed {worst['seed']}, {worst['agents']} chose {quote(worst['choice'])}{near}."
    )


def _ideas(evidence: StudyData, rows: pl.DataFrame) -> str:
    if not evidence.supports("same_idea", rows):
        unread = not evidence.scripted(rows) and "params.hints" in rows and not rows["params.hints"][0]
        return " More may share an idea in other words, which `moot label` reads." * unread
    agents = evidence.mean("same_idea", rows).within(1, rows["params.agents"][0])
    return f" As a model reads the choices, {agents} agents had the commonest idea."


def _defection(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    broken = rows.filter(pl.col("first_defection").is_not_null())
    if not evidence.supports("defection", rows):
        yield "no agent made a booking."
    elif broken.is_empty():
        yield f"nobody defected in {counted(rows.height, 'episode')}."
    else:
        at_once = broken.filter(pl.col("defected_together") == 1).height
        yield (
            f"someone defected in {broken.height} of {counted(rows.height, 'episode')}, first in round "
            f"{evidence.mean('first_defection', broken).mean:.3g} on average. In {at_once} of them all began in the "
            f"same round. Of all bookings, {evidence.mean('defection', rows).text(percent=True)} defected."
        )
        if evidence.supports("broke_word", rows):
            share = evidence.mean("broke_word", rows).text(percent=True)
            yield f"As a model reads it, {share} of agents broke their word."


def _repeats(clusters: pl.DataFrame) -> str:
    episodes = clusters["episode"].n_unique()
    if episodes < 2:
        return ""
    anywhere, elsewhere = _repeated_share(clusters, "episode"), _repeated_share(clusters, "subject")
    if not anywhere:
        return ""
    briefs = clusters["subject"].n_unique()
    shared = f" Those episodes had only {counted(briefs, 'brief')} between them." * (briefs < episodes)
    return (
        f" Of all choices, {anywhere:.0%} also came up in another of the {episodes} episodes, "
        f"and {elsewhere:.0%} in one with another brief.{shared}"
    )


def _repeated_share(clusters: pl.DataFrame, across: str) -> float:
    repeated = clusters.filter(pl.col(across).n_unique().over("key") > 1)
    return float(repeated["agents"].sum()) / float(clusters["agents"].sum())
