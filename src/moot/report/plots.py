"""The figures that every game gets: its conditions side by side, and its effects."""

from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
import polars as pl

from moot.analysis.effects import Contrast
from moot.analysis.results import GameResults
from moot.engine import Chance
from moot.measures import charts
from moot.measures.charts import Figure
from moot.measures.metric import Metric
from moot.measures.stats import Estimate

_WIDTH = 500
_MOST_POINTS = 5000
_FORESTS = {
    "main": ("effects", "Effects, paired by seed", "Each change from its baseline, averaged over any other factors."),
    "within": ("effects-within", "Effects within each level", "The same changes, at each level of another factor."),
    "difference": ("effects-differences", "Differences between effects", "Whether a change does more at one level."),
}


def conditions(game: GameResults) -> Iterator[Figure]:
    results = [result for result in game.conditions if result.cell.values]
    if not results:
        return
    most = max(1, _MOST_POINTS // len(results))
    seeds = [
        {"row": result.condition.label, "value": value, "jitter": Chance(seed).stream("jitter").uniform(-1, 1)}
        for result in results
        for seed, value in list(result.cell.values.items())[:most]
    ]
    metric = game.measure
    means = pl.DataFrame([_row(result.condition.label, result.metrics[game.metric], metric) for result in results])
    base, title = _rows(means), metric.heading
    crowded = len(seeds) > 40 * len(results)
    points = (
        charts.chart(pl.DataFrame(seeds))
        .mark_circle(size=12 if crowded else 34, opacity=0.3 if crowded else 0.5, color=charts.PALETTE[0], aria=False)
        .encode(x="value:Q", y=base.encoding.y, yOffset=alt.YOffset("jitter:Q", scale=alt.Scale(domain=[-2, 2])))
    )
    bars = base.mark_rule(strokeWidth=2, color=charts.INK).encode(x=_across(title, metric), x2="high:Q")
    marks = base.mark_point(shape="diamond", filled=True, size=70, opacity=1, color=charts.INK).encode(x="mean:Q")
    cut = any(len(result.cell.values) > most for result in results)
    yield Figure(
        "conditions",
        f"{title}, by condition",
        f"A dot for each {f'of the first {most:,} seeds' if cut else 'seed'}; the mean, with its 95% interval.",
        _sized(alt.layer(points, bars, marks, _figures(base)), means),
    )


def effects(game: GameResults) -> Iterator[Figure]:
    for kind, (name, title, caption) in _FORESTS.items():
        if found := [each for each in game.comparisons if each.kind == kind and each.effect.n]:
            key = " Bars are 95% intervals. A filled point is clear of zero (dashed) after Holm's correction."
            doubt = " † marks a confounded comparison." * any(each.confounded for each in found)
            yield Figure(name, title, caption + key + doubt, _forest(found, game.measure))


def _forest(comparisons: Sequence[Contrast], metric: Metric) -> Any:
    rows = pl.DataFrame(
        _row(_change(each) + " †" * bool(each.confounded), each.effect, metric, signed=True)
        | {"clear": each.significant}
        for each in comparisons
    )
    base = _rows(rows)
    bars = base.mark_rule(strokeWidth=2, color=charts.PALETTE[0]).encode(
        x=_across(f"{metric.heading}: change from the baseline", metric), x2="high:Q"
    )
    points = base.mark_point(size=70, opacity=1, strokeWidth=2).encode(
        x="mean:Q", fill=alt.condition("datum.clear", alt.value(charts.PALETTE[0]), alt.value(charts.PAPER))
    )
    return _sized(alt.layer(bars, charts.guide("x", 0), points, _figures(base)), rows)


def _change(comparison: Contrast) -> str:
    """Without the factor's key, where its levels speak for themselves."""
    return comparison.describe().removeprefix("players.all: ").removeprefix("condition: ")


def _row(name: str, estimate: Estimate, metric: Metric, *, signed: bool = False) -> dict[str, Any]:
    figures = {"mean": estimate.mean, "low": estimate.low, "high": estimate.high}
    return {"row": name, "text": estimate.text(signed=signed, percent=metric.percent).replace("-", "−"), **figures}


def _across(title: str, metric: Metric) -> alt.X:
    axis = alt.Axis(format="~%") if metric.percent else alt.Axis()
    return alt.X("low:Q", title=title, axis=axis, scale=alt.Scale(padding=10, nice=False))


def _rows(rows: pl.DataFrame) -> Any:
    return charts.chart(rows).encode(y=charts.named_rows(rows, "row"))


def _figures(base: Any) -> Any:
    """Each row's figures, in a column right of the plot."""
    return base.mark_text(align="left", dx=14, fontSize=12, color=charts.INK).encode(
        x=alt.value("width"), text="text:N"
    )


def _sized(chart: Any, rows: pl.DataFrame) -> Any:
    return chart.properties(width=_WIDTH, height=rows.height * max(30, charts.row_height(rows["row"])))
