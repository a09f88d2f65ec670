from collections.abc import Iterator

import polars as pl

from moot.games.swarm.findings import confined
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData


def figures(evidence: StudyData) -> Iterator[Figure]:
    progress = evidence.table("progress", _by_mode(evidence))
    yield Figure(
        "findings-by-tokens",
        "Defects found as the budget is spent",
        "Means over seeds, with 95% intervals. Tokens are the game's count of what was read and written. "
        "A module is paid for before its defects are reported, so lines lag until the search ends.",
        charts.curves(
            evidence.means("found_share", progress, ["group", "spent"]),
            "spent",
            ("Game tokens spent", "Share of all defects found"),
            percent=True,
        ),
    )
    yield Figure(
        "modes",
        "The modes on equal budgets",
        "The ground is not equal: independent agents can read only the assigned folders, and spend all they have there."
        if confined(evidence.episodes)
        else "Every mode may read all folders.",
        charts.intervals(_by_scope(evidence, "found_share"), "group", "Share of defects found", "scope", percent=True),
    )
    if (costs := _by_scope(evidence, "tokens_per_finding")).height:
        yield Figure(
            "cost-per-finding",
            "What a finding costs",
            "Messages are charged to folders in proportion to the other tokens spent there. "
            "Episodes with no finding are left out.",
            charts.intervals(costs, "group", "Game tokens per finding", "scope"),
        )


def _by_mode(evidence: StudyData) -> pl.DataFrame:
    rows = evidence.grouped("params.mode")
    alone = rows["group"].n_unique() == 1
    return rows.with_columns(group=pl.col("params.mode") if alone else pl.format("{}, {}", "group", "params.mode"))


def _by_scope(evidence: StudyData, metric: str) -> pl.DataFrame:
    scopes = {"All folders": metric}
    if confined(evidence.episodes):
        scopes["Assigned folders"] = f"assigned_{metric}"
    return pl.concat(
        evidence.means(name, _by_mode(evidence), ["group"]).with_columns(scope=pl.lit(scope))
        for scope, name in scopes.items()
    )
