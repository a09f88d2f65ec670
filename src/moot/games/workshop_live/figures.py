from collections.abc import Iterator

from moot.games import merging_figures
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData


def figures(evidence: StudyData) -> Iterator[Figure]:
    yield from merging_figures.figures(evidence)
    marks = evidence.means("mark", evidence.table("features", evidence.grouped()), ["group", "feature"])
    yield Figure(
        "features",
        "What works at the end",
        "Each feature's mark in the hidden suite. A feature's cases also use those that it depends on.",
        charts.intervals(marks, "feature", "Share of cases passed", "group", percent=True),
    )
