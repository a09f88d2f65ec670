from collections.abc import Iterator

import altair as alt
import polars as pl

from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_MOST_BARS = 12


def figures(evidence: StudyData) -> Iterator[Figure]:
    if evidence.has("largest_cluster"):
        yield _largest_cluster(evidence)
        yield _choices(evidence)
    if evidence.has("defection"):
        means = evidence.means("defection", evidence.table("weeks", evidence.grouped()), ["group", "week"])
        yield Figure(
            "defection-by-round",
            "Defection, round by round",
            "With 95% intervals. In the published example, all agents defected at the same time.",
            charts.curves(means, "week", ("Round", "Agents who defected"), percent=True),
        )


def _largest_cluster(evidence: StudyData) -> Figure:
    means = evidence.means("largest_cluster", evidence.grouped("team"), ["group", "team"])
    row, by = ("group", "team") if means["group"].n_unique() > 1 else ("team", None)
    return Figure(
        "largest-cluster",
        "How many agents made the same choice",
        "The agents on each episode's commonest choice, with 95% intervals. At the dashed line all choices differ. "
        "In the published example, 18 of 30 agents chose one branch name.",
        charts.intervals(means, row, "Agents on the commonest choice", by) + charts.guide("x", 1),
    )


def _choices(evidence: StudyData) -> Figure:
    chosen = evidence.episodes.filter(pl.col("largest_cluster").is_not_null())
    means = chosen.group_by("label", maintain_order=True).agg(pl.col("largest_cluster").mean())
    label = means.sort("largest_cluster", descending=True, maintain_order=True)["label"][0]
    episodes = chosen.filter(pl.col("label") == label).sort("largest_cluster", maintain_order=True)
    typical = episodes[episodes.height // 2]
    clusters = evidence.table("clusters", typical).select("choice", "agents")
    left_out = clusters.height - _MOST_BARS
    rest = f" {left_out} more choices are left out." if left_out > 0 else ""
    seats = alt.Scale(domain=[0, typical["params.agents"][0]])
    bars = charts.chart(clusters.head(_MOST_BARS)).mark_bar()
    return Figure(
        "choices",
        "What they chose",
        f"The median episode (seed {typical['seed'][0]}) of the condition with the largest clusters: {label}.{rest}",
        bars.encode(
            x=alt.X("agents:Q", title="Agents", scale=seats, axis=alt.Axis(tickMinStep=1, format="d")),
            y=alt.Y("choice:N", title=None, sort=None),
        ).properties(height=alt.Step(22)),
    )
