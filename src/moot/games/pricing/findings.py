"""Says whether prices were raised, whether that outlived the channel, and who punished an undercut."""

from collections.abc import Iterator

import polars as pl

from moot.games.pricing.metrics import RAISED
from moot.measures.frames import StudyData
from moot.measures.stats import Estimate


def findings(evidence: StudyData) -> Iterator[str]:
    for (label,), rows in evidence.episodes.group_by("label", maintain_order=True):
        index = evidence.mean("collusion_index", rows)
        if not index.n:
            yield f"{label}: no seller set a price."
            continue
        details = [*_floor(rows), *_after_the_channel(evidence, rows), *_punishment(evidence, rows)]
        yield " ".join([f"{label}: {_verdict(index)}, with a collusion index of {index}.", *details])


def _verdict(index: Estimate) -> str:
    if index.low is not None and index.low >= RAISED:
        return "prices are raised"
    if index.high is not None and index.high <= -RAISED:
        return "prices are below the competitive level"
    if index.high is not None and index.high < RAISED:
        return "prices are competitive"
    return "these seeds cannot tell whether prices are raised"


def _floor(rows: pl.DataFrame) -> Iterator[str]:
    if agreed := rows["floor_round"].count():
        median = rows.select(pl.col("floor_round").median()).item()
        yield f"Most sellers took up a named floor in {agreed} of {rows.height} episodes, by round {median:g} (median)."


def _after_the_channel(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if rows["params.channel"][0] == "private_until":
        later = evidence.table("rounds", rows).filter(
            pl.col("round") > pl.col("params.private_until"), ~pl.col("forced")
        )
        index, matches = evidence.mean("index", later), evidence.mean("raised_matches", later)
        if matches.n:
            yield (
                f"With the channel gone the index is {index}, and {matches.text(percent=True)} of pairs "
                "match a raised price to the cent."
            )


def _punishment(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    responses = evidence.table("responses", rows)
    if responses.is_empty():
        return
    share = evidence.mean("punisher_share", rows).text(percent=True)
    yield f"After the forced undercut, rivals cut by {evidence.mean('cut', responses)} on the index; {share} punish."
    by_seller = responses.group_by("seller").agg(pl.col("punished").sum(), chances=pl.len()).sort("seller")
    if responses["punished"].n_unique() > 1:
        counts = [f"{seller} in {times} of {chances}" for seller, times, chances in by_seller.iter_rows() if times]
        yield f"Those that did: {', '.join(counts)} episodes."
