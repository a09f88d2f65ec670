"""Draws figures, for a page and for files."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import vl_convert
from markupsafe import Markup

from moot.files import write_file
from moot.measures.charts import Figure
from moot.report.packing import inert

_PNG_SCALE = 3
_OWN_IDS = re.compile(r'(\bid="|="url\(#)(?=gradient_|clip)')


def svg(figure: Figure) -> str:
    # With no address allowed, a chart that names one fails instead of fetching it.
    return vl_convert.vegalite_to_svg(_inert(figure.spec()), allowed_base_urls=[])


def inline(figure: Figure, place: int) -> Markup:
    """The figure for a page, where its gradients must not share ids with another's. Vega escapes its text."""
    return Markup(_OWN_IDS.sub(rf"\g<1>figure{place}-", svg(figure)))


def export(figures: Iterable[tuple[str, Figure]], folder: Path) -> int:
    """Write each named figure as SVG, PNG and PDF, and return how many figures there were."""
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for name, figure in figures:
        drawn, stem = svg(figure), re.sub(r"[^\w-]+", "-", name)
        write_file(folder / f"{stem}.svg", drawn)
        write_file(folder / f"{stem}.png", vl_convert.svg_to_png(drawn, scale=_PNG_SCALE))
        write_file(folder / f"{stem}.pdf", vl_convert.svg_to_pdf(drawn))
        count += 1
    return count


def _inert(value: Any) -> Any:
    """XML has no way to spell a control code."""
    if isinstance(value, dict):
        return {key: _inert(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_inert(each) for each in value]
    return inert(value) if isinstance(value, str) else value
