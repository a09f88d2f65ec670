from collections.abc import Iterator

from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData


def figures(evidence: StudyData) -> Iterator[Figure]:
    means = evidence.means("found_share", evidence.table("progress", evidence.grouped()), ["group", "spent"])
    yield Figure(
        "findings-by-tokens",
        "Defects found as the budget is spent",
        "Means over seeds, with 95% intervals. A line runs on level after its team has stopped.",
        charts.curves(means, "spent", ("Tokens used", "Share of all defects found"), percent=True),
    )
