from pathlib import Path

import vl_convert

from moot.analysis.tables import evidence_of
from moot.games import find
from moot.study.archive import Archive


def drawn_figures(store, game):
    """The game's figures for a store, by name, each really drawn as SVG."""
    with Archive(Path(store)) as archive:
        figures = find(game).figures(evidence_of(archive, game))
        return {figure.name: vl_convert.vegalite_to_svg(figure.spec()) for figure in figures}
