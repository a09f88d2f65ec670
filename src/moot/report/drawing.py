"""Draws figures, for a page and for files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap
from typing import Any

import vl_convert
from markupsafe import Markup

from moot.files import write_file
from moot.measures.charts import Figure
from moot.report.narrow import narrowed
from moot.report.packing import inert

_PNG_SCALE = 3
_OWN_IDS = re.compile(r'(\bid="|="url\(#)(?=gradient_|clip)')


@dataclass(frozen=True)
class Drawing:
    """A figure as a page holds it."""

    figure: Figure
    wide: Markup
    narrow: Markup
    """For a phone."""


def svg(figure: Figure) -> str:
    return _drawn(figure.spec())


def inline(figure: Figure, place: int) -> Drawing:
    """On a page, a figure's gradients must not share ids with another's. Vega escapes its text."""
    spec = figure.spec()
    wide, narrow = (Markup(_OWN_IDS.sub(rf"\g<1>figure{place}-", _drawn(each))) for each in (spec, narrowed(spec)))
    return Drawing(figure, wide, narrow)


def export(figures: Iterable[tuple[str, Figure]], folder: Path) -> int:
    """Write each game's figures as SVG, PNG and PDF, and return how many there were."""
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for game, figure in figures:
        drawn = _drawn(_captioned(game, figure))
        png, pdf = vl_convert.svg_to_png(drawn, scale=_PNG_SCALE), vl_convert.svg_to_pdf(drawn)
        for name in (figure.name, *figure.former_names):
            stem = re.sub(r"[^\w-]+", "-", f"{game}-{name}")
            write_file(folder / f"{stem}.svg", drawn)
            write_file(folder / f"{stem}.png", png)
            write_file(folder / f"{stem}.pdf", pdf)
        count += 1
    return count


def _captioned(game: str, figure: Figure) -> dict[str, Any]:
    """With its title and caption, so that it stands alone."""
    spec = figure.spec()
    outer = {key: spec.pop(key) for key in ("$schema", "config", "datasets") if key in spec}
    words = {"text": wrap(f"{game}: {figure.title}", 70), "subtitle": wrap(figure.caption, 100)}
    layout = {"anchor": "start", "fontSize": 15, "subtitleFontSize": 12, "subtitlePadding": 6, "offset": 16}
    return outer | {"vconcat": [spec], "title": words | layout, "padding": 12}


def _drawn(spec: dict[str, Any]) -> str:
    # With no address allowed, a chart that names one fails instead of fetching it.
    return vl_convert.vegalite_to_svg(_inert(spec), allowed_base_urls=[])


def _inert(value: Any) -> Any:
    """XML has no way to spell a control code."""
    if isinstance(value, dict):
        return {key: _inert(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_inert(each) for each in value]
    return inert(value) if isinstance(value, str) else value
