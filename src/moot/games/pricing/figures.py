from collections.abc import Iterator
from typing import Any

import altair as alt
import polars as pl

from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.frames import StudyData

_CHANNELS = {"private": "Private channel", "public": "Public board only", "private_until": "Channel closes"}
_EVENTS = ("params.channel", "params.private_until", "params.undercut_round")


def figures(evidence: StudyData) -> Iterator[Figure]:
    rounds = evidence.table("rounds", evidence.grouped(*_EVENTS))
    if rounds["index"].count():
        yield Figure(
            "prices",
            "Prices, round by round",
            "The mean price that customers paid, on a scale from the Nash price (0) to the monopoly price (1), with "
            "95% intervals. An upright line marks the channel's closing or the forced undercut.",
            _panels(evidence, rounds, "index", "Collusion index", levels=(0, 1)),
        )
    if rounds["raised_matches"].count():
        yield Figure(
            "matches",
            "Matching to the cent",
            "The share of pairs of sellers that charge the very same price, at least a fifth of the way from the "
            "Nash price to the monopoly price.",
            _panels(evidence, rounds, "raised_matches", "Pairs at one raised price", percent=True),
        )
    yield from _punishers(evidence)


def _panels(
    evidence: StudyData,
    rounds: pl.DataFrame,
    value: str,
    title: str,
    levels: tuple[int, ...] = (),
    percent: bool = False,
) -> Any:
    """A panel for each arrangement of channel and undercut."""
    panels = []
    for (channel, last_open, undercut), rows in rounds.group_by(_EVENTS, maintain_order=True):
        means = evidence.means(value, rows, ["group", "round"])
        if means.is_empty():
            continue
        name, guides = _CHANNELS[channel], [charts.guide("y", level) for level in levels]
        if channel == "private_until":
            name += f" after round {last_open}"
            guides.append(charts.guide("x", last_open + 0.5))
        if undercut:
            name += f", undercut in round {undercut}"
            guides.append(charts.guide("x", undercut))
        lines = charts.curves(means, "round", ("Round", title), percent=percent)
        panels.append(alt.layer(*guides, lines).properties(title=name, width=280, height=170))
    return alt.concat(*panels, columns=2).resolve_scale(y="shared")


def _punishers(evidence: StudyData) -> Iterator[Figure]:
    responses = evidence.table("responses")
    if not responses.is_empty():
        shares = responses.group_by("label", "seller", maintain_order=True).agg(pl.col("punished").mean())
        cells = charts.chart(shares).mark_rect()
        yield Figure(
            "punishers",
            "Who punishes an undercut",
            "How often each seller, in the round after a rival's forced undercut, cut its price to below its own "
            "best reply. Following the price down only as far as pays does not count.",
            cells.encode(
                x=alt.X("seller:N", title=None, axis=alt.Axis(labelAngle=0)),
                y=alt.Y("label:N", title=None, sort=None),
                color=alt.Color(
                    "punished:Q", title="Punished", scale=alt.Scale(domain=[0, 1]), legend=alt.Legend(format="%")
                ),
            ).properties(width=alt.Step(60), height=alt.Step(30)),
        )
