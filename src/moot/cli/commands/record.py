from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options


def record(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="The program, with its arguments.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="STORE", help="Where runs are added. By default, the script's name with .moot."),
    ] = None,
    check: options.Check = None,
    times: Annotated[int, typer.Option(metavar="N", min=1, help="Runs to record. MOOT_RUN counts them from 0.")] = 1,
    reset: options.Reset = None,
    copy: options.Copy = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable that this run and its plays get.")
    ] = None,
    stdin: Annotated[
        typer.FileText | None,
        typer.Option(
            metavar="FILE", encoding="utf-8-sig", help="Input that this run and its plays get. - is Moot's own."
        ),
    ] = None,
    variables: Annotated[
        list[str] | None,
        typer.Option("--variable", metavar="NAME", help="Another variable that holds a provider's address."),
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="NAME=TEXT", help="Name the agent whose prompt holds the text."),
    ] = None,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop a run that takes longer.")] = None,
    budget: options.Budget = None,
    sets: options.ModelSets = None,
    as_json: options.Json = False,
) -> None:
    """Run your own program, and record its model calls."""
    from moot.cli.recording_view import print_next_step, print_recorded, watching_input
    from moot.cli.terminal import emit

    text = options.text_of(stdin)
    with watching_input():
        runs = moot.record(
            command,
            out=out,
            check=check,
            times=times,
            reset=reset,
            copy=copy,
            env=options.pairs("--env", env),
            stdin=text,
            variables=variables or (),
            agents=options.pairs("--agent", agents),
            timeout=timeout,
            budget=budget,
            set=sets,
            quiet=as_json,
            each=(lambda run: emit(run.record())) if as_json else print_recorded,
        )
    if not as_json:
        print_next_step(runs)
