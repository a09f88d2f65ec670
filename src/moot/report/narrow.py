"""Lays a Vega-Lite chart out again for a phone, where scaling it down would make its text too small to read."""

from collections.abc import Iterator
from copy import deepcopy
from textwrap import wrap
from typing import Any

from moot.measures.charts import row_height

_WIDTH = 270
_WIDTH_BESIDE_TEXT = 215
_TITLE_LETTERS = 42
_PARTS = ("layer", "concat", "hconcat", "vconcat")


def narrowed(spec: dict[str, Any]) -> dict[str, Any]:
    """Panels stand in one column, legends too, and the names of rows move above them."""
    spec = {key: value if key == "datasets" else deepcopy(value) for key, value in spec.items()}
    spec["config"]["view"]["continuousWidth"] = _WIDTH
    spec["config"]["legend"] |= {"labelLimit": _WIDTH + 20, "layout": {"bottom": {"direction": "vertical"}}}
    spec["config"]["axisQuantitative"]["tickCount"] = 4
    for part in _parts(spec):
        if "hconcat" in part:
            part["vconcat"] = part.pop("hconcat")
        if "columns" in part:
            part["columns"] = 1
        if isinstance(part.get("width"), int | float):
            beside = any(each.get("encoding", {}).get("x") == {"value": "width"} for each in _parts(part))
            part["width"] = min(part["width"], _WIDTH_BESIDE_TEXT if beside else _WIDTH)
        if isinstance(part.get("height"), int | float):
            _raise_row_names(part)
        for channel in part.get("encoding", {}).values():
            if isinstance(channel, dict):
                _narrow_guides(channel)
    return spec


def _parts(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield spec
    for inner in (*(each for key in _PARTS for each in spec.get(key, ())), *filter(None, [spec.get("spec")])):
        yield from _parts(inner)


def _narrow_guides(channel: dict[str, Any]) -> None:
    if channel.get("legend"):
        channel["legend"] |= {"columns": 1, "orient": "bottom"}
    if isinstance(channel.get("title"), str):
        channel["title"] = wrap(channel["title"], _TITLE_LETTERS)


def _raise_row_names(view: dict[str, Any]) -> None:
    """For an axis of `charts.named_rows`: each row gets a line of room above it, for its name."""
    axes = [each.get("encoding", {}).get("y", {}) for each in _parts(view)]
    if not (axes := [y for y in axes if "labelLineHeight" in (y.get("axis") or {}) and isinstance(y["sort"], list)]):
        return
    names = axes[0]["sort"]
    room = row_height(names) - 8
    step = view["height"] / len(names) + room
    view["height"] = step * len(names) + room
    for y in axes:
        y["scale"] = {"type": "band", "paddingInner": (room + 12) / step, "paddingOuter": (room + 8) / step}
        raised = f"2 * {y['axis']['labelOffset']['expr']} - {(step - room) / 2 + 3}"
        y["axis"] |= {"labelAlign": "left", "labelPadding": -2, "labelOffset": {"expr": raised}, "zindex": 1}
