from typing import Annotated

import typer

import moot
from moot.cli import options


def results(
    store: options.Store,
    metric: Annotated[str, typer.Option(metavar="NAME", help="The metric to compare conditions on.")] = "score",
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Print a study's means and effects, with intervals."""
    from moot.cli.results_view import print_study
    from moot.cli.terminal import emit, finish

    found = moot.open_store(store, trust=trust).results(metric)
    emit(*found.records()) if as_json else print_study(found)
    finish(found.as_hoped)
