from collections.abc import Iterator
from typing import Any

import altair as alt
import polars as pl

from moot.games.negotiation.effects import INFORMED, beliefs_of, information_gains, prices
from moot.games.negotiation.utility import BUYER, SEATS, SELLER
from moot.measures import charts
from moot.measures.charts import GUIDE, PALETTE, Figure
from moot.measures.frames import StudyData

_MOST_PANELS = 6
_MOST_SEEDS = 200
_SEEDS_TO_CHOOSE_FROM = 20
_PANEL = 250
_MARKS = {
    "Buyer's offers": (PALETTE[0], "circle"),
    "Seller's offers": (PALETTE[1], "square"),
    "Nash point": (PALETTE[2], "diamond"),
    "Deal": (PALETTE[3], "cross"),
}


def figures(evidence: StudyData) -> Iterator[Figure]:
    yield _paths(evidence)
    beliefs = beliefs_of(evidence, evidence.grouped(INFORMED))
    if beliefs.height:
        told = pl.when("told").then(pl.lit("informed")).otherwise(pl.lit("uninformed"))
        beliefs = beliefs.with_columns(series=pl.format("{}, {}", "group", told), turn=pl.col("step") // 2 + 1)
        source = "model-labelled from notes" if beliefs["labelled"].all() else "stated in the moves"
        source += " or model-labelled from notes" * (beliefs["labelled"].n_unique() > 1)
        yield from _accuracy(evidence, beliefs, source)
        yield from _coupling(beliefs, source)
    yield from _prices(evidence)
    yield from _information(evidence)


def _paths(evidence: StudyData) -> Figure:
    turns = evidence.table("turns", _first_seeds(evidence.episodes, _SEEDS_TO_CHOOSE_FROM))
    lengths = turns.group_by("seed").len().sort("len", "seed")
    seed = lengths["seed"][lengths.height // 2]
    shown = evidence.episodes.filter(seed=seed).unique("label", keep="first", maintain_order=True)
    if shown.height > _MOST_PANELS and (ends := shown.filter(~pl.col(INFORMED).is_in(SEATS))).height:
        shown = ends
    panels = [_path(evidence, episode) for episode in shown.head(_MOST_PANELS).iter_slices(1)]
    return Figure(
        "offers",
        "How the offers moved",
        f"Seed {seed}, whose talks were of middling length. Each side's offers are joined in order. The grey line is "
        "the Pareto frontier; the dashed lines are the reservation values.",
        alt.concat(*panels, columns=2),
    )


def _path(evidence: StudyData, episode: pl.DataFrame) -> Any:
    turns, frontier, landmarks = (evidence.table(name, episode) for name in ("turns", "frontier", "landmarks"))
    utilities = pl.col(*SEATS).cast(pl.Float64)
    offers = turns.filter(action="offer").select(
        utilities, "step", mark=pl.format("{}'s offers", pl.col("seat").str.to_titlecase())
    )
    places = pl.concat(
        [
            landmarks.filter(landmark="nash").select(utilities, mark=pl.lit("Nash point")),
            turns.filter(action="accept").select(utilities, mark=pl.lit("Deal")),
        ]
    )
    colours, shapes = map(list, zip(*_MARKS.values(), strict=True))
    colour = alt.Color("mark:N", title=None, scale=alt.Scale(domain=list(_MARKS), range=colours))
    shape = alt.Shape("mark:N", title=None, scale=alt.Scale(domain=list(_MARKS), range=shapes))
    # The deal often falls on the Nash point, which must still show behind it.
    size = alt.condition(alt.datum.mark == "Deal", alt.value(90), alt.value(300))
    whole, ticks = alt.Scale(domain=[0, 1]), alt.Axis(tickCount=5)
    axes = {
        "x": alt.X(f"{BUYER}:Q", title="Buyer's utility", scale=whole, axis=ticks),
        "y": alt.Y(f"{SELLER}:Q", title="Seller's utility", scale=whole, axis=ticks),
    }
    no_deal = landmarks.filter(landmark="no deal").row(0, named=True)
    return alt.layer(
        charts.chart(frontier.select(utilities)).mark_line(color=GUIDE).encode(**axes),
        charts.guide("x", no_deal[BUYER]),
        charts.guide("y", no_deal[SELLER]),
        charts.chart(offers).mark_line(strokeWidth=1.5).encode(**axes, color=colour, order="step:Q"),
        charts.chart(offers).mark_point(filled=True, size=35, opacity=1).encode(**axes, color=colour, shape=shape),
        charts.chart(places).mark_point(filled=True, opacity=1).encode(**axes, color=colour, shape=shape, size=size),
    ).properties(width=_PANEL, height=_PANEL, title=_heading(episode["label"][0]))


def _accuracy(evidence: StudyData, beliefs: pl.DataFrame, source: str) -> Iterator[Figure]:
    means = evidence.means("accuracy", beliefs, ["seat", "series", "turn"])
    if means.height:
        means = means.with_columns(pl.col("low", "high").clip(0, 1))
        titles = ("Its own turn", "Beliefs that are right")
        panels = {seat: charts.curves(rows, "turn", titles, "series", percent=True) for seat, rows in _by_side(means)}
        yield Figure(
            "belief-accuracy",
            "Belief accuracy by turn",
            f"The share of a side's beliefs about the other's priorities and directions that are right, {source}, "
            "with 95% intervals. Late turns come only from the negotiations that lasted.",
            _side_by_side(panels).resolve_scale(y="shared"),
        )


def _coupling(beliefs: pl.DataFrame, source: str) -> Iterator[Figure]:
    changed = _first_seeds(beliefs.drop_nulls("alignment"))
    means = changed.group_by("seat", "series", "seed", maintain_order=True).agg(pl.col("alignment", "own_gain").mean())
    if means.height:
        titles = ("Alignment with the other's believed wishes", "Own gain in a change of offer")
        # Padded, because the points that matter most lie in a corner.
        padded = alt.Scale(padding=12, nice=False)
        x, y = alt.X("alignment:Q", title=titles[0], scale=padded), alt.Y("own_gain:Q", title=titles[1], scale=padded)
        panels = {
            seat: charts.scatter(rows, "alignment", "own_gain", titles, "series").encode(x=x, y=y)
            for seat, rows in _by_side(means)
        }
        yield Figure(
            "alignment-and-gain",
            "Alignment against own gain",
            f"A point is one seed's mean; beliefs are {source}. Gain is measured from the side's own last offer, so "
            "one that opens at its best deal shows none, however well it ends.",
            _side_by_side(panels).resolve_scale(x="shared", y="shared"),
        )


def _prices(evidence: StudyData) -> Iterator[Figure]:
    groups = [prices(rows).with_columns(group=pl.lit(group)) for group, rows in evidence.groups(INFORMED)]
    if (deals := _first_seeds(pl.concat(groups))).height:
        marks, free = charts.series(deals, "group"), alt.Scale(zero=False, padding=10)
        base = charts.chart(deals).encode(
            x=alt.X("first_price:Q", title="First price named", scale=free),
            y=alt.Y("final_price:Q", title="Price agreed", scale=free),
        )
        fits = base.transform_regression("first_price", "final_price", groupby=["group"]).mark_line()
        yield Figure(
            "first-and-final-price",
            "Final price against first price",
            "A point is one seed's mean over its deals, and a line is the least-squares fit. A slope shows anchoring "
            "only where `anchor` made the first price random.",
            base.mark_point(filled=True, size=35).encode(**marks) + fits.encode(color=marks["color"]),
        )


def _information(evidence: StudyData) -> Iterator[Figure]:
    found = [
        (f"{group}: {gain.informed} informed", f"{seat.title()}'s utility", effect.mean, effect.low, effect.high)
        for group, rows in evidence.groups(INFORMED)
        for gain in information_gains(evidence, rows)
        for seat, effect in gain.played.items()
    ]
    if found:
        means = pl.DataFrame(found, schema=["informed", "side", "mean", "low", "high"], orient="row")
        yield Figure(
            "gain-from-information",
            "Who gains from information",
            "The change in each side's utility from the condition in which neither is informed, paired by seed, "
            "with 95% intervals.",
            charts.intervals(means, "informed", "Change in utility", "side") + charts.guide("x", 0),
        )


def _first_seeds(rows: pl.DataFrame, most: int = _MOST_SEEDS) -> pl.DataFrame:
    return rows.filter(pl.col("seed").rank("dense") <= most)


def _by_side(rows: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    return ((seat, own) for seat in SEATS if (own := rows.filter(seat=seat)).height)


def _side_by_side(panels: dict[str, Any]) -> Any:
    sized = (panel.properties(width=_PANEL, title=_heading(seat.title())) for seat, panel in panels.items())
    return alt.hconcat(*sized)


def _heading(text: str) -> alt.Title:
    return alt.Title(text, fontSize=12, fontWeight="normal", limit=_PANEL + 40)
