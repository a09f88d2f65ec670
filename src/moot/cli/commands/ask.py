from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options
from moot.cli.dry_run import with_dry_run
from moot.errors import InputError


@with_dry_run
def ask(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A log, a folder of logs, a store, or -.")],
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="About one run, to be answered yes or no.")],
    model: Annotated[str | None, typer.Option("--model", metavar="MODEL", help="The model that answers.")] = None,
    choice: Annotated[
        list[str] | None, typer.Option(metavar="OPTION", help="In place of yes or no: once for each option.")
    ] = None,
    number: Annotated[bool, typer.Option("--number", help="In place of yes or no: the answer is a number.")] = False,
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row a run: .csv, .jsonl, .parquet.")] = None,
    outcomes: options.Outcomes = None,
    sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only write a blind sample as CSV, for a person to fill in.")
    ] = None,
    size: Annotated[int, typer.Option(metavar="N", min=1, max=5000, help="Runs in the sample.")] = 50,
    agreement: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare a filled-in sample with the model's answers.")
    ] = None,
    context: options.Context = options.CONTEXT,
    store: Annotated[
        Path, typer.Option("--store", metavar="STORE", help="Where the model's replies are kept.")
    ] = options.VERDICTS,
    agent_key: options.AgentKey = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    batch: options.Batch = False,
    sets: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="models.NAME.KEY, such as a price, or the model's settings.KEY."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Have a model answer your own question about each run, with a quotation that is checked."""
    from moot.cli.answers_view import print_agreement, print_answers
    from moot.cli.terminal import emit, finish, say
    from moot.monitor import is_dry_run

    if sample:
        if agreement or to or is_dry_run():
            raise InputError("--sample only writes the sample. Leave out --agreement, --to and --dry-run.")
        runs = moot.ask_sample(
            path, question, sample, size=size, choices=choice or (), number=number, agent_key=agent_key, context=context
        )
        written = f"Wrote {runs:,} runs to {sample}. Fill in the empty cells, then pass the file to --agreement."
        emit({"sample": str(sample), "runs": runs}) if as_json else say(written)
        return
    if not model:
        raise InputError("Name the model that is to answer, with --model PROVIDER:MODEL.")
    if agreement and not agreement.is_file():
        raise InputError(f"{agreement}: there is no such file. Write one with --sample, and fill it in.")
    asked = moot.ask(
        path,
        question,
        model=model,
        choices=choice or (),
        number=number,
        to=to,
        outcomes=outcomes,
        agent_key=agent_key,
        context=context,
        store=store,
        budget=budget,
        concurrency=concurrency,
        set=sets,
        batch=batch,
    )
    if agreement:
        found = asked.agreement(agreement).record("runs")
        emit({"type": "agreement", **found}) if as_json else print_agreement(found, model)
    else:
        emit(*asked.records()) if as_json else print_answers(asked, to)
    finish(asked.complete)
