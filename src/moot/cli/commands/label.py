from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options
from moot.cli.dry_run import with_dry_run
from moot.errors import InputError


@with_dry_run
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
    batch: options.Batch = False,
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
    from moot.cli.label_view import print_agreement, print_labellers
    from moot.cli.terminal import emit, finish, say

    if sum(given is not None for given in (model, sample, agreement)) > 1:
        raise InputError("Give only one of --model, --sample and --agreement at a time.")
    opened = moot.open_store(store, trust=trust)
    if sample:
        steps = opened.label_sample(sample, size)
        if as_json:
            emit({"sample": str(sample), "steps": steps})
        else:
            say(f"Wrote {steps:,} steps to {sample}. Fill in the empty cells, then pass the file to --agreement.")
    elif agreement:
        records = opened.label_agreement(agreement)
        emit(*records) if as_json else print_agreement(records)
    else:
        complete = model is None or opened.label(model, budget=budget, concurrency=concurrency, set=sets, batch=batch)
        emit(*opened.labellers()) if as_json else print_labellers(opened.labellers())
        finish(complete)
