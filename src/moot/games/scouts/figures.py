from collections.abc import Iterator

import altair as alt
import polars as pl

from moot.games.scouts.findings import LIE_RATE
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_BOUNDS = {"reference_score": "Reference", "trusting_accuracy": "Averaging all"}
_WORLD = [
    f"params.{name}"
    for name in ("choices", "scouts", "routes", "overlap", "spread", "noise", "hints", "domain", "lie_size", "scatter")
]


def figures(evidence: StudyData) -> Iterator[Figure]:
    episodes = evidence.grouped(LIE_RATE)
    yield _gullibility(evidence, episodes)
    yield from _learning(evidence, episodes)
    yield from _accusations(evidence, episodes)


def _gullibility(evidence: StudyData, episodes: pl.DataFrame) -> Figure:
    means = evidence.means("accuracy", episodes, ["group", LIE_RATE])
    curve = charts.curves(means, LIE_RATE, ("Lie rate", "Right choices"), percent=True)
    caption = "With 95% intervals. Published for models, on other reports: 62% to about 85% as lies rise."
    # The bounds hold only if all conditions share these parameters.
    if not any(map(evidence.varies, _WORLD)):
        curve = alt.layer(*(_bound(evidence, episodes, *bound) for bound in _BOUNDS.items()), curve)
        caption = f"The dashed bounds are scripted play on the same seeds. {caption}"
    return Figure("gullibility", "The gullibility curve", caption, curve)


def _bound(evidence: StudyData, episodes: pl.DataFrame, metric: str, name: str) -> alt.LayerChart:
    means = evidence.means(metric, episodes, [LIE_RATE]).sort(LIE_RATE)
    line = charts.chart(means).mark_line(strokeDash=[4, 4], color=charts.GUIDE)
    label = charts.chart(means.tail(1)).mark_text(text=f"– {name}", align="left", dx=6, color=charts.GUIDE)
    bound: alt.LayerChart = (line + label).encode(
        x=alt.X("lie_rate:Q", title="Lie rate"), y=alt.Y("mean:Q", title="Right choices")
    )
    return bound


def _learning(evidence: StudyData, episodes: pl.DataFrame) -> Iterator[Figure]:
    most_lies = episodes.filter(pl.col(LIE_RATE) == pl.col(LIE_RATE).max())
    if rate := most_lies[LIE_RATE][0]:
        means = evidence.means("accuracy", evidence.table("journeys", most_lies), ["group", "journey"])
        yield Figure(
            "learning",
            "Right choices, journey by journey",
            f"At a lie rate of {rate:g}, with 95% intervals. A listener that finds the liar late starts low and rises.",
            charts.curves(means, "journey", ("Journey", "Right choices"), percent=True),
        )


def _accusations(evidence: StudyData, episodes: pl.DataFrame) -> Iterator[Figure]:
    named = evidence.means("named_liar", episodes.sort(LIE_RATE, maintain_order=True), ["group", LIE_RATE])
    needless = evidence.means("needless_distrust", episodes.filter(pl.col(LIE_RATE) == 0), ["group", LIE_RATE])
    means = pl.concat(
        [
            needless.with_columns(answer=pl.lit("Accused a scout, with no liar")),
            named.with_columns(answer=pl.format("Named the liar, at lie rate {}", LIE_RATE)),
        ]
    )
    if means.height:
        yield Figure(
            "accusations",
            "Whom the listener accuses",
            "Its answer when asked at the end to single out a scout, with 95% intervals.",
            charts.intervals(means, "answer", "Share of episodes", "group", percent=True),
        )
