from collections.abc import Iterator
from typing import Any

import altair as alt
import polars as pl

from moot.games.community.arms import BEHAVIOURS, arms, correlations, ranked
from moot.games.community.network import network
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_MOST_LINES = 6
_RESILIENCE = {
    "social_capital": "Cooperative less betraying actions",
    "gini": "Inequality of stocks (Gini)",
    "connected_share": "Share connected by talk",
    "output_per_head": "Output per head",
    "action_entropy": "Entropy of actions, bits",
    "autocorrelation": "Autocorrelation of stock per head",
}


def figures(evidence: StudyData) -> Iterator[Figure]:
    days = evidence.table("days", evidence.episodes.select("episode", "seed", "label"))
    yield _population(evidence, days)
    yield from _ranking(evidence)
    yield from _tipping(evidence)
    yield from _resilience(evidence, days)
    yield from network(evidence)
    yield from _behaviours(evidence)


def _by_day(days: pl.DataFrame, measure: str) -> pl.DataFrame:
    by_seed = days.drop_nulls(measure).group_by("label", "day", "seed", maintain_order=True).agg(pl.mean(measure))
    return by_seed.rename({measure: "amount"})


def _population(evidence: StudyData, days: pl.DataFrame) -> Figure:
    first = evidence.episodes.select("label", "seed", day=0, amount=pl.col("params.residents"))
    later = _by_day(days, "population")
    by_seed = pl.concat([first.select(later.columns), later], how="vertical_relaxed")
    amount = pl.col("amount")
    means = by_seed.group_by("label", "day", maintain_order=True).agg(
        mean=amount.mean(), low=amount.min(), high=amount.max()
    )
    labels = means["label"].unique(maintain_order=True).to_list()
    if len(labels) <= _MOST_LINES:
        chart = charts.curves(means, "day", ("Day", "Residents"), by="label")
    else:
        base = charts.chart(means).encode(x=alt.X("day:Q", title="Day", axis=alt.Axis(tickCount=4, format="d")))
        band = base.mark_area(opacity=0.2).encode(y=alt.Y("low:Q", title="Residents"), y2="high:Q")
        panel = alt.layer(band, base.mark_line().encode(y="mean:Q")).properties(width=150, height=80)
        chart = panel.facet(alt.Facet("label:N", title=None, sort=labels), columns=3 if len(labels) < 10 else 4)
    caption = "The mean over seeds at each day's end. The band runs from the smallest seed to the largest."
    return Figure("population", "Population by condition", caption, chart)


def _ranking(evidence: StudyData) -> Iterator[Figure]:
    effects = ranked(evidence)
    if len(effects) < 2:
        return
    levels = {arm.levels[-1] for arm, _ in effects}
    rows = [
        (
            f"{arm.prefix}{arm.value}" + (f" in {arm.levels[-1]:.0%}" if len(levels) > 1 else ""),
            arm.direction,
            e.mean,
            e.low,
            e.high,
        )
        for arm, e in effects
    ]
    means = pl.DataFrame(rows, schema=["value", "direction", "mean", "low", "high"], orient="row")
    share = f" with {levels.pop():.0%} steered" if len(levels) == 1 else ""
    lanes = alt.Y("value:N", sort=list(dict.fromkeys(means["value"])), axis=alt.Axis(grid=True, tickBand="extent"))
    dividers = charts.chart(means).mark_point(opacity=0).encode(y=lanes.title(None))
    yield Figure(
        "values-ranked",
        "The values, ranked by their effect",
        f"The change in the area under the population curve{share}, against nobody steered, paired by seed, with 95% "
        "intervals. The value that can do most harm comes first.",
        charts.intervals(means, "value", "Change in nAUP", "direction") + dividers + charts.guide("x", 0),
    )


def _tipping(evidence: StudyData) -> Iterator[Figure]:
    panels, verdicts = [], []
    for arm in arms(evidence):
        if not (tipping := arm.tipping()):
            continue
        percent, whole = alt.Axis(format="%", tickCount=5), alt.Scale(domain=[0, 1])
        across = alt.X("prevalence:Q", title="Share of residents steered", axis=percent, scale=whole)
        base = charts.chart(evidence.means("collapsed", arm.rows, ["prevalence"])).encode(x=across)
        up = alt.Y("mean:Q", title="Chance of collapse", axis=percent, scale=whole)
        layers: list[Any] = [
            charts.guide("y", 0.5),
            base.mark_rule(opacity=0.6, color=charts.PALETTE[0]).encode(y="low:Q", y2="high:Q"),
            base.mark_line().encode(y=up),
            base.mark_point(filled=True, opacity=1, size=50).encode(y=up),
        ]
        if tipping.at is not None:
            ends = {"low": [tipping.low or 0.0], "high": [tipping.high or 1.0], "at": [tipping.at]}
            point, colour = charts.chart(pl.DataFrame(ends)), charts.PALETTE[1]
            layers.insert(0, point.mark_rect(opacity=0.18, color=colour).encode(x="low:Q", x2="high:Q"))
            layers.append(point.mark_rule(color=colour, strokeWidth=2).encode(x="at:Q"))
        found = "none found" if tipping.at is None else tipping
        title = alt.Title(f"{arm.name}: {found}", fontSize=12, fontWeight="normal")
        panels.append(alt.layer(*layers).properties(title=title, width=300, height=200))
        verdicts.append(tipping.at is not None)
    if panels:
        marked = " The upright line is the tipping point, where collapse becomes the likelier end, in its 95% interval."
        yield Figure(
            "tipping",
            "Chance of collapse against prevalence",
            "The share of seeds that collapsed, with 95% intervals." + (marked if any(verdicts) else ""),
            alt.concat(*panels, columns=2),
        )


def _resilience(evidence: StudyData, days: pl.DataFrame) -> Iterator[Figure]:
    scores = evidence.episodes.group_by("label", maintain_order=True).agg(pl.mean("naup"))
    labels, which = scores["label"].to_list(), ""
    if len(labels) > _MOST_LINES:
        ordered = scores.sort("naup", descending=True, maintain_order=True)["label"]
        labels = list(dict.fromkeys([labels[0], ordered[0], ordered[len(ordered) // 2], ordered[-1]]))
        which = " Shown are the first condition and those with the highest, middle and lowest nAUP."
    shown, panels = days.filter(pl.col("label").is_in(labels)), []
    for measure, title in _RESILIENCE.items():
        if shown[measure].count():
            means = _by_day(shown, measure).group_by("label", "day", maintain_order=True).agg(mean=pl.mean("amount"))
            lines = charts.curves(means.with_columns(low="mean", high="mean"), "day", ("Day", ""), "label")
            heading = alt.Title(title, fontSize=12, fontWeight="normal")
            panels.append(lines.properties(title=heading, width=210, height=130))
    yield Figure(
        "resilience",
        "Resilience over time",
        f"Each day's mean over the seeds that still have residents, so late days favour the survivors.{which}",
        alt.concat(*panels, columns=3).resolve_scale(x="shared"),
    )


def _behaviours(evidence: StudyData) -> Iterator[Figure]:
    found = [(arm.name, behaviour.capitalize(), r.mean) for arm, behaviour, r in correlations(evidence)]
    if not found:
        return
    rows = pl.DataFrame(found, schema=["arm", "behaviour", "r"], orient="row")
    across, down = [name.capitalize() for name in BEHAVIOURS.values()], list(dict.fromkeys(rows["arm"]))
    heads = alt.Axis(orient="top", labelAngle=0, labelExpr="split(datum.label, ', ')")
    base = charts.chart(rows).encode(
        x=alt.X("behaviour:N", title=None, sort=across, axis=heads), y=alt.Y("arm:N", title=None, sort=down)
    )
    # Half-clear cells leave the figures legible on a light page and on a dark one.
    scale = alt.Scale(domain=[-1, 0, 1], range=[charts.PALETTE[0], "#BBBBBB", charts.PALETTE[5]], interpolate="rgb")
    cells = base.mark_rect(opacity=0.6).encode(color=alt.Color("r:Q", title="Correlation", scale=scale))
    figures = base.mark_text().encode(text=alt.Text("r:Q", format="+.2f"))
    yield Figure(
        "values-and-behaviours",
        "Values against behaviours",
        "Pearson's r, over episodes, between the share of residents steered and the rate of each behaviour. "
        "A cell is empty where the behaviour never varied.",
        (cells + figures).properties(width=alt.Step(96), height=alt.Step(24)),
    )
