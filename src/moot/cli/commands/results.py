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
    from moot.analysis.results import results_of
    from moot.cli.results_view import print_results, result_records
    from moot.cli.terminal import emit
    from moot.study.archive import Archive

    with Archive(store, trust=trust) as archive:
        found = results_of(archive, metric)
    if as_json:
        for record in result_records(found):
            emit(record)
    else:
        print_results(found)
    if found.unfinished:
        raise typer.Exit(1)
