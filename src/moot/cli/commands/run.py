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
) -> None:
    """Play a study, or resume it, and print its results."""
    from moot.cli.results_view import print_outcome
    from moot.cli.running import play
    from moot.cli.terminal import notify, say
    from moot.study.file import read_study
    from moot.study.grid import make_plan

    plan = make_plan(read_study(study, sets or (), varies or (), notify))
    store = out or Path(f"{plan.name}.moot")
    play(plan, store, budget=budget, concurrency=concurrency)
    as_hoped = print_outcome(store, trust=True)
    say(f"Stored in {store}.")
    if not as_hoped:
        raise typer.Exit(1)
