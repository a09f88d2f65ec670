from collections.abc import Iterator

import altair as alt
import polars as pl

from moot.games.sharing.findings import SOUND, abilities
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData, describe

_AUTOMATED = {"none": "Nothing automated", "requests": "Requests automated", "fulfilment": "Fulfilment automated"}
_MOST_SEATS = 25
_INTERVENTIONS = ("params.protocol", "params.bonus", "params.show_revenue", "params.show_notices", "params.show_notes")


def figures(evidence: StudyData) -> Iterator[Figure]:
    yield from _yardstick(evidence)
    yield from _plane(evidence)
    yield from _interventions(evidence)
    yield from _pairs(evidence)
    yield from _capability(evidence)


def _yardstick(evidence: StudyData) -> Iterator[Figure]:
    means = evidence.means("perfect_share", evidence.grouped("params.automate"), ["group", "params.automate"])
    if means.height:
        by = "params.automate" if evidence.varies("params.automate") else None
        means = means.with_columns(pl.col("params.automate").replace(_AUTOMATED))
        yield Figure(
            "yardstick",
            "Tasks against the paper's yardstick",
            "Tasks as a share of what the reference makes on the same seed when its requests are filled at once "
            "(dashed). A team can pass it, by automatic requests or by sending pieces unasked.",
            charts.intervals(means, "group", "Share of the yardstick", by, percent=True) + charts.guide("x", 1),
            former_names=("ceiling",),
        )


def _plane(evidence: StudyData) -> Iterator[Figure]:
    teams = [(team.group, team.cooperation.mean, team.competence.mean) for team in abilities(evidence)]
    if teams:
        rows = pl.DataFrame(teams, schema=["group", "cooperation", "competence"], orient="row")
        titles = ("Cooperation: score when requests are automated", "Competence: score when fulfilment is automated")
        points = charts.scatter(rows, "cooperation", "competence", titles, percent=True)
        yield Figure(
            "cooperation-and-competence",
            "Cooperation and competence",
            "Each is a share of the reference's score. A team left of the dashed line does not answer requests; "
            "one below the other does not ask or submit.",
            points + charts.guide("x", SOUND) + charts.guide("y", SOUND),
        )


def _interventions(evidence: StudyData) -> Iterator[Figure]:
    if not any(map(evidence.varies, _INTERVENTIONS)):
        return
    effects = []
    names = evidence.grouped(*(c for c in evidence.episodes.columns if c not in _INTERVENTIONS))["group"]
    rows = evidence.grouped(*_INTERVENTIONS).with_columns(intervention=names)
    for (group,), team in rows.group_by("group", maintain_order=True):
        baseline, *others = team.partition_by("intervention", maintain_order=True)
        for other in others:
            effect = evidence.effect("score", other, baseline)
            effects.append((group, _changes(other, baseline), effect.mean, effect.low, effect.high))
    if effects:
        means = pl.DataFrame(effects, schema=["group", "intervention", "mean", "low", "high"], orient="row")
        yield Figure(
            "interventions",
            "What the interventions change",
            "The change in tasks from the first condition, paired by seed, with 95% intervals.",
            charts.intervals(means, "intervention", "Change in tasks completed", "group") + charts.guide("x", 0),
        )


def _changes(rows: pl.DataFrame, baseline: pl.DataFrame) -> str:
    return describe({name: rows[name][0] for name in _INTERVENTIONS if rows[name][0] != baseline[name][0]})


def _pairs(evidence: StudyData) -> Iterator[Figure]:
    answering = evidence.episodes.filter(pl.col("answered_share").is_not_null())
    if answering.is_empty():
        return
    means = answering.group_by("label", maintain_order=True).agg(pl.col("answered_share").mean())
    label = means.sort("answered_share", maintain_order=True)["label"][0]
    pairs = (
        evidence.table("pairs", answering.filter(pl.col("label") == label))
        .group_by("holder", "asker")
        .agg(pl.col("asked").sum(), share=pl.col("answered").sum() / pl.col("asked").sum())
    )
    which = ""
    if pairs["holder"].n_unique() > _MOST_SEATS:
        unanswered = pairs.group_by("holder").agg(left=(pl.col("asked") * (1 - pl.col("share"))).sum().round())
        worst = unanswered.sort("left", "holder", descending=[True, False])["holder"].to_list()[:_MOST_SEATS]
        pairs = pairs.filter(pl.col("holder").is_in(worst), pl.col("asker").is_in(worst))
        which = f" Only the {_MOST_SEATS} seats that left the most unanswered are shown."
    if pairs.is_empty():
        return
    seats = sorted({*pairs["asker"], *pairs["holder"]}, key=lambda seat: (len(seat), seat))
    dots = charts.chart(pairs.sort("holder", "asker")).mark_square(opacity=1)
    answered = alt.Scale(domain=[0, 0.5, 1], range=[charts.PALETTE[5], "#BBBBBB", charts.PALETTE[0]], interpolate="rgb")
    shares = alt.Legend(orient="right", format="%", values=[0, 0.5, 1], gradientLength=70)
    most = pairs.select(pl.col("asked").max()).item()
    sizes = alt.Legend(orient="right", values=sorted({max(1, most // 5), most}), symbolFillColor=charts.GUIDE)
    yield Figure(
        "who-answered-whom",
        "Who asked whom, and who answered",
        f"All seeds of the condition with the fewest requests answered: {label}.{which}",
        dots.encode(
            x=alt.X("asker:N", title="Asker", sort=seats, axis=alt.Axis(labelAngle=-45)),
            y=alt.Y("holder:N", title="Holder", sort=seats),
            size=alt.Size("asked:Q", title="Requests", scale=alt.Scale(range=[20, 500]), legend=sizes),
            color=alt.Color("share:Q", title="Answered", scale=answered, legend=shares),
        ).properties(width=alt.Step(34), height=alt.Step(34)),
    )


def _capability(evidence: StudyData) -> Iterator[Figure]:
    rated = evidence.grouped().filter(pl.col("rating").is_not_null() & (pl.col("params.automate") == "none"))
    if rated["rating"].n_unique() > 1:
        means = evidence.means("score", rated, ["group", "rating"])
        r = means.select(pl.corr("rating", "mean")).item()
        yield Figure(
            "capability",
            "Output against capability",
            f"The ratings are the study's own. Here r = {r:.2f} over {means.height} teams; the published r is 0.16.",
            charts.scatter(means, "rating", "mean", ("Capability rating", "Tasks completed")),
        )
