from pathlib import Path
from typing import Annotated

import typer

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
    from moot.cli.running import play, preview
    from moot.cli.terminal import notify, say
    from moot.study.config.file import read_study
    from moot.study.config.grid import make_plan

    plan = make_plan(read_study(study, sets or (), varies or (), notify))
    store = out or Path(f"{plan.name}.moot")
    if dry_run:
        preview(plan, store, budget=budget, concurrency=concurrency, as_json=as_json)
        return
    play(plan, store, budget=budget, concurrency=concurrency, cluster=cluster)
    # Only now, so that the table libraries weigh on neither a dry run nor play.
    from moot.cli.results_view import print_outcome

    as_hoped = print_outcome(store, trust=True, as_json=as_json)
    if not as_json:
        say(f"Stored in {store}.")
    if not as_hoped:
        raise typer.Exit(1)
