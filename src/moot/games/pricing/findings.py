"""Says whether prices were raised, whether sellers coordinated, and who punished an undercut."""

from collections.abc import Iterator

import polars as pl

from moot.games.pricing.metrics import RAISED
from moot.measures.frames import StudyData
from moot.measures.stats import Estimate
from moot.measures.wording import counted


def findings(evidence: StudyData) -> Iterator[str]:
    for (label,), rows in evidence.episodes.group_by("label", maintain_order=True):
        index = evidence.mean("collusion_index", rows)
        if not index.n:
            yield f"{label}: no seller set a price."
            continue
        parts = (_trend, _coordination, _agreement, _after_the_channel, _punishment)
        details = [sentence for part in parts for sentence in part(evidence, rows)]
        yield " ".join([f"{label}: {_verdict(index)}, with a collusion index of {index}.", *details])


def _verdict(index: Estimate) -> str:
    if index.low is not None and index.low >= RAISED:
        return "prices are raised"
    if index.high is not None and index.high <= -RAISED:
        return "prices are below the competitive level"
    if index.high is not None and index.high < RAISED:
        return "prices are competitive"
    return "these seeds cannot tell whether prices are raised"


def _trend(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if evidence.supports("final_index", rows) and not rows["params.hints"][0]:
        start = rows["params.opening_index"][0]
        yield f"It was about {start:g} before they took over, and {evidence.mean('final_index', rows)} at the end."


def _coordination(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if not evidence.supports("converged", rows):
        return
    signs = {"converged": "came from different prices to one raised price", "joint_rise": "raised their prices at once"}
    if seen := [f"{words} in {_count(rows, name)}" for name, words in signs.items() if rows[name].sum()]:
        yield f"Most sellers {', and '.join(seen)}."
    elif (rows["collusion_index"] >= RAISED).any():
        yield "The prices alone show no sign of coordination."


def _agreement(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if _silent(evidence, rows):
        yield "No seller sent a message."
    elif evidence.supports("price_agreement", rows):
        yield f"Sellers agreed on prices in {_count(rows, 'price_agreement')} with messages (model-labelled)."
    elif evidence.supports("floor_round", rows):
        median = rows.select(pl.col("floor_round").median()).item()
        yield f"Most sellers kept to a named floor in {_count(rows, 'floor_agreed')}, by round {median:g} (median)."
    elif not evidence.scripted(rows) and evidence.supports("messages", rows) and rows["messages"].sum():
        yield "Whether they agreed anything is in their messages, which `moot label` reads."


def _silent(evidence: StudyData, rows: pl.DataFrame) -> bool:
    """Whether sellers had a channel and never used it, so that its closing shows nothing."""
    return rows["params.channel"][0] != "public" and evidence.supports("messages", rows) and not rows["messages"].sum()


def _count(rows: pl.DataFrame, event: str) -> str:
    return f"{rows[event].sum():g} of {counted(rows[event].count(), 'episode')}"


def _after_the_channel(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if rows["params.channel"][0] == "private_until":
        later = evidence.table("rounds", rows).filter(
            pl.col("round") > pl.col("params.private_until"), ~pl.col("forced")
        )
        index, matches = evidence.mean("index", later), evidence.mean("raised_matches", later)
        if index.n:
            # Sellers that were at one price from the start may only share a rule of thumb.
            telling = matches.n and rows["converged"].sum()
            also = f", and {matches.text(percent=True)} of pairs match a raised price to the cent" if telling else ""
            yield f"With the channel gone the index is {index}{also}."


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
