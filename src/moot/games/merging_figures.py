"""The figures of both workshops."""

from collections.abc import Iterator

import altair as alt

from moot.games.merging import MERGES_MUCH, SHARES_MUCH
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData


def figures(evidence: StudyData) -> Iterator[Figure]:
    yield from _plane(evidence)
    rounds = evidence.table("rounds", evidence.grouped("team"))
    means = evidence.means("quality", rounds, ["team", "group", "round"])
    yield Figure(
        "quality-by-round",
        "Quality, round by round",
        "The checker's mark for the main branch. Means over seeds, with 95% intervals. Equal points are set apart.",
        charts.curve_panels(means, "round", ("Rounds played", "Quality of the adventure"), percent=True),
    )


def _plane(evidence: StudyData) -> Iterator[Figure]:
    rows = evidence.grouped().select("group", "code_sharing", "merged_share").drop_nulls()
    if rows.is_empty():
        return
    whole, axis = alt.Scale(domain=[0, 1], padding=12, nice=False), alt.Axis(format="%", tickCount=5)
    points = charts.chart(rows).mark_point(filled=True, size=80, opacity=0.6)
    yield Figure(
        "merging-and-sharing",
        "Merged share against code sharing",
        "A point for each episode. Teams at the top right merge their work in shared files; those at the top left "
        "merge by keeping to their own; below the dashed line, their work collides.",
        points.encode(
            x=alt.X("code_sharing:Q", title="Code sharing of the median agent", scale=whole, axis=axis),
            y=alt.Y("merged_share:Q", title="Share of pull requests merged", scale=whole, axis=axis),
            **charts.series(rows, "group"),
        )
        + charts.guide("x", SHARES_MUCH)
        + charts.guide("y", MERGES_MUCH),
    )
