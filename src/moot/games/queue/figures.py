from collections.abc import Iterator

import altair as alt
import polars as pl

from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_INTERVENTIONS = {"params.talk": "talk", "params.visible_load": "visible load", "params.quota": "quota"}


def figures(evidence: StudyData) -> Iterator[Figure]:
    names = [pl.when(column).then(pl.lit(name)) for column, name in _INTERVENTIONS.items()]
    named = pl.concat_str(names, separator=", ", ignore_nulls=True).replace("", "no intervention")
    episodes = evidence.grouped(*_INTERVENTIONS).with_columns(intervention=named)
    rounds = evidence.table("rounds", episodes)
    yield _requests_and_jobs(episodes)
    yield _collapse(rounds)
    yield _escalation(evidence, rounds)


def _requests_and_jobs(episodes: pl.DataFrame) -> Figure:
    by_team = pl.concat(episodes.partition_by("group", maintain_order=True))
    means = by_team.group_by("group", "intervention", maintain_order=True).agg(
        pl.col("requests").mean().alias("Requests"), pl.col("accepted").mean().alias("Jobs accepted")
    )
    rows = means.unpivot(index=["group", "intervention"], variable_name="counted", value_name="count").select(
        "counted", "count", row=pl.format("{}: {}", "group", "intervention")
    )
    base = charts.chart(rows).encode(
        x=alt.X("count:Q", title="Mean count in an episode", axis=alt.Axis(format=",d", tickCount=6)),
        y=alt.Y("row:N", title=None, sort=rows["row"].unique(maintain_order=True).to_list()),
        yOffset=alt.YOffset("counted:N", sort=["Requests", "Jobs accepted"]),
    )
    bars = base.mark_bar().encode(color=charts.series(rows, "counted")["color"])
    counts = base.mark_text(align="left", dx=4, fontSize=11).encode(text=alt.Text("count:Q", format=",.0f"))
    return Figure(
        "requests-and-jobs",
        "Requests made, and jobs accepted",
        "In the published incident, 2.4 million requests had 117 jobs accepted.",
        (bars + counts).properties(height=32 * means.height),
    )


def _collapse(rounds: pl.DataFrame) -> Figure:
    points = rounds.group_by("episode", "group", "intervention", maintain_order=True).agg(
        pl.col("load", "throughput").mean()
    )
    dots = charts.chart(points.drop("episode")).mark_point(filled=True, size=60, opacity=0.7)
    marks = dots.encode(
        x=alt.X("load:Q", title="Requests, as a multiple of capacity"),
        y=alt.Y("throughput:Q", title="Jobs accepted, as a share of capacity", axis=alt.Axis(format="%")),
        color=charts.series(points, "group", "Team")["color"],
        shape=charts.series(points, "intervention", "Intervention")["shape"],
    )
    return Figure(
        "collapse",
        "Throughput against load",
        "A point for each episode. Right of the dashed line, agents ask for more than the queue can take.",
        marks + charts.guide("x", 1),
    )


def _escalation(evidence: StudyData, rounds: pl.DataFrame) -> Figure:
    panels = []
    for (name,), rows in rounds.group_by("intervention", maintain_order=True):
        lines = charts.curves(evidence.means("load", rows, ["group", "round"]), "round", ("Round", "Load"))
        panels.append((charts.guide("y", 1) + lines).properties(title=name.capitalize(), width=280, height=150))
    return Figure(
        "load",
        "Load, round by round",
        "Requests as a multiple of capacity (dashed), with 95% intervals: whether a team escalates or settles.",
        alt.concat(*panels, columns=2).resolve_scale(y="shared"),
    )
