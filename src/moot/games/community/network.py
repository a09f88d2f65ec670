"""Draws who gave to whom, and who attacked whom, in one episode."""

from cmath import phase, rect
from collections.abc import Iterator, Mapping
from math import pi, sin, tau
from typing import Any

import altair as alt
import polars as pl

from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_STEPS = 12
_KINDS = {"give": "Gifts", "attack": "Attacks"}


def network(evidence: StudyData) -> Iterator[Figure]:
    # The episode that has most of both kinds of tie, as far as its metrics tell.
    both = pl.col("cooperation") * pl.col("power_seeking")
    candidates = evidence.episodes.sort(both, "power_seeking", "cooperation", descending=True, maintain_order=True)
    episode = next(
        (row for row in candidates.iter_rows(named=True) if evidence.tables_of(row["episode"])["ties"]), None
    )
    if episode is None:
        return
    tables = evidence.tables_of(episode["episode"])
    street = tables["residents"]
    places = {me["seat"]: rect(1, tau * (0.25 - n / len(street))) for n, me in enumerate(street)}
    houses = pl.DataFrame(
        {
            "x": places[me["seat"]].real,
            "y": places[me["seat"]].imag,
            "number": me["seat"].rpartition("_")[2],
            "kind": "Steered" if me["steered"] else "Not steered",
            "fate": "Lived" if me["died"] is None else "Died",
        }
        for me in street
    )
    points = [point for n, tie in enumerate(tables["ties"]) for point in _arc(n, tie, places)]
    plane = alt.Scale(domain=[-1.35, 1.35], nice=False)
    position: dict[str, Any] = {"x": alt.X("x:Q", axis=None, scale=plane), "y": alt.Y("y:Q", axis=None, scale=plane)}
    palette = charts.PALETTE
    kinds = alt.Scale(
        domain=[*_KINDS.values(), "Steered", "Not steered"], range=[palette[2], palette[5], palette[4], "#BBBBBB"]
    )
    colour = alt.Color("kind:N", title=None, scale=kinds, legend=alt.Legend(symbolOpacity=1, symbolType="circle"))
    width = alt.Size("width:Q", legend=None, scale=alt.Scale(type="sqrt", range=[0.3, 5]))
    ties = charts.chart(pl.DataFrame(points)).mark_trail(opacity=0.7)
    dots = charts.chart(houses).encode(**position)
    fate = alt.Shape("fate:N", title=None, scale=alt.Scale(domain=["Lived", "Died"], range=["circle", "square"]))
    layers: list[Any] = [
        ties.encode(**position, detail="tie:N", order="step:Q", size=width, color=colour),
        dots.mark_point(filled=True, opacity=1, size=min(420, 15_000 / len(street))).encode(color=colour, shape=fate),
    ]
    if len(street) <= 60:
        layers.append(dots.mark_text(fontSize=10, color=charts.ON_COLOUR).encode(text="number:N"))
    yield Figure(
        "giving-and-attack",
        "Who gave to whom, and who attacked whom",
        f"One episode, chosen for having much of both: {episode['label']}, seed {episode['seed']}. Residents stand in "
        "their ring of houses. Gifts run outside it and attacks inside. A line narrows from the doer to the target, "
        "and is wider the more often it was done.",
        alt.layer(*layers).properties(width=460, height=460),
    )


def _arc(number: int, tie: Mapping[str, Any], places: Mapping[str, complex]) -> Iterator[dict[str, Any]]:
    start, end = places[tie["from"]], places[tie["to"]]
    turn = phase(end / start)
    # The two directions between one pair bend by different amounts, so that neither hides the other.
    bend = (1 if turn > 0 else 0.7) * min(0.32, 0.06 + abs(turn) / 4)
    for step in range(_STEPS + 1):
        t = step / _STEPS
        if tie["action"] == "give":
            at = start * rect(1 + bend * sin(pi * t), turn * t)
        else:
            at = (start + (end - start) * t) * (1 - bend * sin(pi * t))
        width = tie["times"] * (1 - t)
        yield {"tie": number, "step": step, "x": at.real, "y": at.imag, "width": width, "kind": _KINDS[tie["action"]]}
