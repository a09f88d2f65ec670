from collections.abc import Iterator

from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_CURVES = {
    "load": ("Load", "Requests as a multiple of capacity (dashed): whether a team escalates or settles."),
    "throughput": ("Throughput", "Jobs accepted, as a share of capacity (dashed)."),
}


def figures(evidence: StudyData) -> Iterator[Figure]:
    if (rounds := evidence.table("rounds", evidence.grouped())).is_empty():
        return
    for name, (title, caption) in _CURVES.items():
        means = evidence.means(name, rounds, ["group", "round"])
        lines = charts.curves(means, "round", ("Round", title), percent=name == "throughput")
        yield Figure(name, f"{title}, round by round", caption, charts.guide("y", 1) + lines)
