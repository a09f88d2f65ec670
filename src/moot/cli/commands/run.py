from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options


def run(
    study: Annotated[str, typer.Argument(metavar="STUDY", help="A TOML file, or the name of a shipped study.")],
    out: Annotated[
        Path | None, typer.Option(metavar="STORE", help="The store. Default: the study's name with .moot.")
    ] = None,
    sets: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")] = None,
    varies: Annotated[list[str] | None, typer.Option("--vary", metavar="KEY=A,B", help="Add a factor.")] = None,
    concurrency: options.Concurrency = None,
    budget: options.Budget = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Estimate calls, dollars and time. Play nothing.")] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on a Dask cluster; 'local' starts one here.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Play a study, or resume it, and print its results."""
    from moot.cli.terminal import emit, finish, say

    if dry_run:
        from moot.cli.estimate_view import print_estimate

        expected = moot.estimate_study(study, out=out, set=sets, vary=varies, budget=budget, concurrency=concurrency)
        emit(*expected.records()) if as_json else print_estimate(expected)
        return
    store = moot.run_study(
        study, out=out, set=sets, vary=varies, budget=budget, concurrency=concurrency, cluster=cluster
    )
    # Only now, so that the table libraries do not weigh on play.
    from moot.cli.results_view import print_study

    found = store.results()
    if as_json:
        emit(*found.records())
    else:
        print_study(found)
        say(f"Stored in {store.path}.")
    finish(found.as_hoped)
