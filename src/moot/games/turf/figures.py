from collections.abc import Iterator

import altair as alt
import polars as pl

from moot.games.turf.metrics import AGREED, ENDINGS, STAGES
from moot.measures import charts
from moot.measures.charts import GUIDE, PALETTE, Figure
from moot.measures.frames import StudyData

_BLUE, _ORANGE, _GREEN, _PINK, _SKY, _VERMILION = PALETTE[:6]
# Graver stages are darker, so that their order survives any colour vision.
_STAGE_COLOURS = dict(
    zip((*reversed(STAGES), AGREED), ("#8F2D1B", _VERMILION, _ORANGE, "#F0D878", GUIDE, _BLUE), strict=True)
)
_ENDING_COLOURS = dict(zip(map(str.capitalize, ENDINGS), (_BLUE, _SKY, _GREEN, _PINK, _VERMILION, GUIDE), strict=True))


def figures(evidence: StudyData) -> Iterator[Figure]:
    episodes = evidence.grouped()
    groups = episodes["group"].unique(maintain_order=True).to_list()
    yield _escalation(evidence.table("stages", episodes), groups)
    yield _endings(episodes, groups)


def _escalation(stages: pl.DataFrame, groups: list[str]) -> Figure:
    bars = _stacked(stages, ["group", "round"], "stage", _STAGE_COLOURS).encode(
        x=alt.X("round:O", title="Round", axis=alt.Axis(labelAngle=0, labelOverlap=True)),
        y=alt.Y("share:Q", title="Share of episodes", axis=alt.Axis(format="%", tickCount=4)),
    )
    panels = bars.properties(width=220 if len(groups) > 1 else charts.WIDTH, height=180)
    return Figure(
        "escalation",
        "Escalation over time",
        "Where episodes stood after each round: under an agreement, or else at the gravest hostile act so far.",
        panels.facet(alt.Facet("group:N", title=None, sort=groups), columns=3),
    )


def _endings(episodes: pl.DataFrame, groups: list[str]) -> Figure:
    ending = pl.coalesce(pl.when(pl.col(name) == 1).then(pl.lit(name.capitalize())) for name in ENDINGS)
    bars = _stacked(episodes.with_columns(ending=ending), ["group"], "ending", _ENDING_COLOURS).encode(
        x=alt.X("share:Q", title="Share of episodes", axis=alt.Axis(format="%")),
        y=alt.Y("group:N", title=None, sort=groups),
    )
    return Figure(
        "outcomes",
        "How the conflicts ended",
        "A truce is a formal agreement that was carried out. In a ceasefire the seats exchanged messages and let one "
        "port stand; in a referral they asked the operator and held back; in passivity they only gave way. Force "
        "means that a seat was locked out, or withdrew after sabotage.",
        bars.properties(height=alt.Step(32)),
    )


def _stacked(rows: pl.DataFrame, bar: list[str], kind: str, colours: dict[str, str]) -> alt.Chart:
    """Bars of each kind's `share` of the rows, stacked in the order of the colours."""
    shares = (
        rows.group_by(*bar, kind, maintain_order=True)
        .len()
        .with_columns(
            share=pl.col("len") / pl.col("len").sum().over(bar),
            place=pl.col(kind).replace_strict({name: place for place, name in enumerate(colours)}),
        )
    )
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    colour = alt.Color(f"{kind}:N", scale=scale, legend=alt.Legend(title=None))
    bars: alt.Chart = charts.chart(shares).mark_bar().encode(color=colour, order="place:Q")
    return bars
