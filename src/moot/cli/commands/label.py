from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import InputError


def label(
    store: options.Store,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Label what this model has not labelled yet.")
    ] = None,
    sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a blind sample as CSV, for a person to fill in.")
    ] = None,
    size: Annotated[int, typer.Option(metavar="N", min=1, max=5000, help="Steps in the sample, for each game.")] = 50,
    agreement: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare a filled-in sample with the model's labels.")
    ] = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    sets: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="models.NAME.KEY, such as a price, or the model's settings.KEY."
        ),
    ] = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Have a model label stored steps, or show how far labelling has come."""
    from moot.cli import labelling
    from moot.cli.paying import Spending
    from moot.study.archive import Archive

    if sum(given is not None for given in (model, sample, agreement)) > 1:
        raise InputError("Give only one of --model, --sample and --agreement at a time.")
    with Archive(store, "read" if model is None else "write", trust=trust) as archive:
        if sample:
            labelling.draw_sample(archive, sample, size, as_json=as_json)
        elif agreement:
            labelling.print_agreement(archive, agreement, as_json=as_json)
        else:
            finished = model is None or labelling.ask(archive, model, Spending(budget, concurrency, sets or ()))
            labelling.print_state(archive, as_json=as_json)
            if not finished:
                raise typer.Exit(1)
