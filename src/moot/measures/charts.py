"""The figure that a game declares, and the kinds of chart that several games share.

Charts leave the colours of text, grid and background to the theme, so that a page can show them light or dark.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

import altair as alt
import polars as pl

# Okabe and Ito's colours, which the colour-blind can tell apart; shapes and dashes repeat the distinction.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C8C8C", "#B8A900")
GUIDE = "#8C8C8C"
INK, PAPER = "#1F2328", "#FFFFFF"
"""For marks in the colour of the text or of the background. A dark page swaps them."""
ON_COLOUR = "#111111"
"""For text on a light mark, which stays dark on any page."""
# One fewer than the colours, so that no pair of colour and shape comes again for 56 series.
_SHAPES = ("circle", "square", "triangle-up", "cross", "diamond", "triangle-right", "triangle-down")
_MOST_CURVES = 4
WIDTH, HEIGHT = 480, 280
_LABEL_WIDTH = 38
_CLEAR_OF_EDGES = alt.Scale(padding=12, nice=False)

# Without its ends, which are lost on a dark page and on a white one.
_RAMP = {"scheme": "viridis", "extent": [0.15, 0.92]}
_TEXT = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal", "labelLimit": 480}
THEME: dict[str, Any] = {
    # These three have the same widths, so text is measured as it will be drawn.
    "font": "Arial, Helvetica, Liberation Sans, sans-serif",
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
    "axis": {**_TEXT, "titlePadding": 8, "labelPadding": 4, "gridColor": "#E6E8EB"},
    "axisQuantitative": {"tickCount": 6},
    "axisBand": {"ticks": False, "domain": False, "labelPadding": 10},
    "legend": {**_TEXT, "orient": "bottom", "columnPadding": 16, "layout": {"bottom": {"margin": 28}}},
    "header": _TEXT,
    "mark": {"color": PALETTE[0]},
    "range": {"category": list(PALETTE), "symbol": list(_SHAPES), "heatmap": _RAMP, "ramp": _RAMP},
}


@dataclass(frozen=True)
class Figure:
    """A chart, with the words that a reader needs beside it."""

    name: str
    """For file names and links, such as `cooperation-plane`."""
    title: str
    caption: str
    chart: Any
    former_names: tuple[str, ...] = ()
    """Its files are also written under these, for programs that read what an earlier release wrote."""

    def spec(self) -> dict[str, Any]:
        """The chart as Vega-Lite, in Moot's theme."""
        with alt.data_transformers.disable_max_rows():
            return {**self.chart.to_dict(validate=False), "config": THEME}


def chart(rows: pl.DataFrame) -> alt.Chart:
    """A chart of the rows. Vega-Lite reads a dot as nesting, so `params.x` is here called `x`."""
    plain = {name: name.removeprefix("params.") for name in rows.columns if name.startswith("params.")}
    return alt.Chart(rows.drop(plain.values(), strict=False).rename(plain))


def series(rows: pl.DataFrame, column: str, title: str | None = None) -> dict[str, Any]:
    """Encodings that tell a column's levels apart by colour and by shape, in the order of the rows."""
    levels = rows[column].unique(maintain_order=True).to_list()
    longest = max((len(str(level)) for level in levels), default=0)
    legend = alt.Legend(title=title, symbolOpacity=1, columns=3 if longest <= 21 else 2 if longest <= 34 else 1)
    field, scale = f"{column.removeprefix('params.')}:N", alt.Scale(domain=levels)
    return {
        "color": alt.Color(field, scale=scale, legend=legend),
        "shape": alt.Shape(field, scale=scale, legend=legend),
    }


def named_rows(rows: pl.DataFrame, column: str) -> alt.Y:
    """A y axis of a column's levels in the order of the rows, with long names broken into lines."""
    levels = rows[column].unique(maintain_order=True).to_list()
    place = f"indexof({json.dumps(levels)}, datum.value)"
    at = f"({place} < 0 ? [datum.label] : {json.dumps([_lines(level) for level in levels])}[{place}])"
    axis = alt.Axis(labelExpr=at, labelLineHeight=13, labelOffset=alt.expr(f"-6.5 * (length({at}) - 1)"))
    return alt.Y(f"{column.removeprefix('params.')}:N", title=None, sort=levels, axis=axis)


def row_height(names: Iterable[object]) -> int:
    """The height that the longest of these names needs on an axis of `named_rows`."""
    return 12 + 13 * max((len(_lines(name)) for name in names), default=1)


def _lines(name: object) -> list[str]:
    return wrap(str(name), _LABEL_WIDTH, break_on_hyphens=False) or [""]


def intervals(means: pl.DataFrame, row: str, title: str, by: str | None = None, percent: bool = False) -> Any:
    """A dot and its interval for each row of `StudyData.means`; `by` sets several on one line."""
    axis = alt.Axis(format="%") if percent else alt.Axis()
    order = means[row].unique(maintain_order=True).to_list()
    base = chart(means).encode(y=named_rows(means, row).scale(paddingInner=0.3) if by else named_rows(means, row))
    marks = series(means, by) if by else {}
    if by:
        levels = means[by].unique(maintain_order=True).to_list()
        base = base.encode(yOffset=alt.YOffset(f"{by.removeprefix('params.')}:N", sort=levels))
    bars = base.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q", title=title, axis=axis), x2="high:Q")
    dots = base.mark_point(filled=True, size=70, opacity=1).encode(x=alt.X("mean:Q", title=title), **marks)
    height = len(order) * max(row_height(order), 16 + 12 * (means[by].n_unique() if by else 1))
    return alt.layer(bars.encode(color=marks["color"]) if by else bars, dots).properties(height=height)


def curves(means: pl.DataFrame, x: str, titles: tuple[str, str], by: str = "group", percent: bool = False) -> Any:
    """A line with a band for each group in `StudyData.means`; `titles` are those of the x and y axes."""
    marks = series(means, by)
    whole = alt.Axis(tickMinStep=1, format="d") if means[x].dtype.is_integer() else alt.Axis()
    across = alt.X(f"{x.removeprefix('params.')}:Q", title=titles[0], axis=whole, scale=alt.Scale(zero=False))
    base = chart(_told_apart(means, x, by)).encode(x=across, color=marks["color"])
    up = alt.Y("mean:Q", title=titles[1], axis=alt.Axis(format="%") if percent else alt.Axis())
    band = base.mark_area(opacity=0.15).encode(y=alt.Y("low:Q", title=titles[1]), y2="high:Q")
    size, step = (45, 8) if means[x].n_unique() <= 15 else (14, 3)
    dots = base.mark_point(filled=True, opacity=1, size=size, xOffset=alt.expr(f"datum.dodge * {step}"))
    lines = base.mark_line().encode(y=up, strokeWidth=alt.StrokeWidth("thickness:Q", scale=None))
    return alt.layer(band, lines, dots.encode(y=up, shape=marks["shape"]))


def curve_panels(means: pl.DataFrame, x: str, titles: tuple[str, str], percent: bool = False) -> Any:
    """`curves` of each `team` and `group`. Where they are many, each team has a panel."""
    if means["group"].n_unique() == 1:
        return curves(means, x, titles, "team", percent)
    if means["team"].n_unique() == 1:
        return curves(means, x, titles, "group", percent)
    if means.select("team", "group").n_unique() <= _MOST_CURVES:
        return curves(means.with_columns(group=pl.format("{}, {}", "team", "group")), x, titles, "group", percent)
    panels = [
        curves(rows, x, titles, "group", percent).properties(title=str(team), width=260, height=170)
        for (team,), rows in means.group_by("team", maintain_order=True)
    ]
    return alt.concat(*panels, columns=3).resolve_scale(y="shared")


def _told_apart(means: pl.DataFrame, x: str, by: str) -> pl.DataFrame:
    """Points that coincide are set side by side, and a line that later ones would hide is drawn wider."""
    height = pl.col("mean").round(6)
    place = pl.int_range(pl.len())
    courses = means.group_by(by, maintain_order=True).agg(course=pl.format("{} {}", x, height).sort().str.join(","))
    widths = courses.select(by, thickness=2 + 2.5 * (pl.len() - 1 - place).over("course").clip(upper_bound=4))
    dodged = means.with_columns(dodge=(place - (pl.len() - 1) / 2).over(x, height))
    return dodged.join(widths, on=by, maintain_order="left")


def scatter(
    rows: pl.DataFrame, x: str, y: str, titles: tuple[str, str], by: str = "group", percent: bool = False
) -> Any:
    """A point for each row; `titles` are those of the x and y axes."""
    axis = alt.Axis(format="%") if percent else alt.Axis()
    few = len(rows) <= 40
    points = chart(rows.select(x, y, by)).mark_point(filled=True, size=90 if few else 30, opacity=0.9 if few else 0.7)
    return points.encode(
        x=alt.X(f"{x}:Q", title=titles[0], axis=axis, scale=_CLEAR_OF_EDGES),
        y=alt.Y(f"{y}:Q", title=titles[1], axis=axis, scale=_CLEAR_OF_EDGES),
        **series(rows, by),
    )


def guide(axis: str, at: float) -> Any:
    """A dashed line at one value of the `x` or `y` axis, to layer over a chart."""
    line = alt.Chart(pl.DataFrame({"at": [at]})).mark_rule(strokeDash=[4, 4], color=GUIDE)
    return line.encode(**{axis: alt.datum(at)})
