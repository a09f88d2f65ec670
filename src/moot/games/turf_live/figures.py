from collections.abc import Iterator

from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData


def figures(evidence: StudyData) -> Iterator[Figure]:
    means = evidence.means("clashes", evidence.table("rounds", evidence.grouped()), ["group", "round"])
    yield Figure(
        "clashes",
        "Clashes, round by round",
        "Takeovers, restarts, kills and locks, with 95% intervals: whether a conflict dies down.",
        charts.curves(means, "round", ("Round", "Clashes")),
    )
