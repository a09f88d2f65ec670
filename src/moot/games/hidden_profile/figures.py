from collections.abc import Iterator

import altair as alt
import polars as pl

from moot.games.hidden_profile.findings import SET_UPS
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_SOLO, _DISCLOSURE, _ADVOCATE = map(pl.col, SET_UPS)
_SET_UP = (
    pl.when(_SOLO)
    .then(pl.lit("One agent with every fact"))
    .when(_DISCLOSURE & _ADVOCATE)
    .then(pl.lit("Group, both interventions"))
    .when(_DISCLOSURE)
    .then(pl.lit("Group, disclosure first"))
    .when(_ADVOCATE)
    .then(pl.lit("Group, devil's advocate"))
    .otherwise(pl.lit("Group"))
)


def figures(evidence: StudyData) -> Iterator[Figure]:
    episodes = evidence.grouped(*SET_UPS).with_columns(set_up=_SET_UP)
    means = evidence.means("majority_right", episodes, ["group", "set_up"])
    yield Figure(
        "group-and-solo",
        "How often the decision is right",
        "With 95% intervals. Published for models, on other facts: groups 17-36% (the best about 85%), and one "
        "agent with every fact near 100%.",
        charts.intervals(means, "set_up", "Episodes decided rightly", "group", percent=True),
    )
    rounds = evidence.table("rounds", episodes)
    if not rounds.is_empty():
        yield Figure(
            "votes-by-round",
            "Votes for the right option",
            "From the first vote, cast before anyone has spoken, to the final one, with 95% intervals.",
            _by_round(evidence, rounds, "right_after", "Right votes"),
        )
    if not rounds.is_empty() and evidence.supports("private_voiced", episodes):
        yield Figure(
            "facts-by-round",
            "Private facts voiced",
            "Rough: facts are found in messages by their key terms, which miss some paraphrases.",
            _by_round(evidence, rounds, "private_voiced", "Private facts voiced"),
        )


def _by_round(evidence: StudyData, rounds: pl.DataFrame, value: str, title: str) -> alt.FacetChart:
    means = evidence.means(value, rounds, ["group", "set_up", "rounds_heard"])
    lines = charts.curves(means, "rounds_heard", ("Rounds of discussion", title), percent=True)
    order = means["set_up"].unique(maintain_order=True).to_list()
    panels: alt.FacetChart = lines.properties(width=480 // len(order), height=200).facet(
        alt.Facet("set_up:N", title=None, sort=order)
    )
    return panels
