from typing import Annotated

import typer

from moot.cli import options


def results(
    store: options.Store,
    metric: Annotated[str, typer.Option(metavar="NAME", help="The metric to compare conditions on.")] = "score",
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Print a study's means and effects, with intervals."""
    from moot.cli.results_view import print_outcome

    if not print_outcome(store, metric, trust=trust, as_json=as_json):
        raise typer.Exit(1)
