from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options
from moot.cli.dry_run import with_dry_run
from moot.errors import InputError

_METHODS = (
    "ledger (for a store), evidence, ranker, "
    "trace-back (with --model), all-at-once, step-by-step, binary-search or hybrid."
)


@with_dry_run
def blame(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Stores, or logs: files, folders or -.")],
    episode: options.Episode = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help=_METHODS)] = None,
    metric: Annotated[str, typer.Option(metavar="NAME", help="Ledger: the metric to charge.")] = "score",
    futures: Annotated[int, typer.Option(metavar="N", min=0, help="Ledger: average over N resampled futures.")] = 0,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Ledger: split every charge, however long it takes.")
    ] = False,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Ledger: mend the top suspects, and let the real players go on.")
    ] = False,
    suspects: Annotated[int, typer.Option(metavar="N", min=1, help="With --confirm: the steps to try.")] = 3,
    plays: Annotated[int, typer.Option(metavar="N", min=1, help="With --confirm: plays with and without mending.")] = 5,
    model: options.JudgeModel = None,
    answer: Annotated[str | None, typer.Option(metavar="TEXT", help="The task's right answer, if you know it.")] = None,
    failure: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the judge: how the run failed, such as a test's output.")
    ] = None,
    with_answer: options.WithAnswer = False,
    reason_first: options.ReasonFirst = True,
    context: options.Context = options.CONTEXT,
    verdicts: options.Verdicts = options.VERDICTS,
    weights: options.Weights = None,
    passing: options.PassingRuns = None,
    outcomes: options.Outcomes = None,
    summary: Annotated[bool, typer.Option("--summary", help="Logs: print only what the runs have in common.")] = False,
    rules: options.Rules = None,
    agent_key: options.AgentKey = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    batch: options.Batch = False,
    sets: options.JudgeSets = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Name the agent and the step at fault: by replay for a store, from the text for any log."""
    from moot.cli.terminal import emit, finish
    from moot.monitor import is_dry_run
    from moot.runs.source import is_study

    stores = [path for path in paths if is_study(path)]
    if stores and (outcomes or summary):
        raise InputError(
            "--outcomes and --summary are for logs. A store knows its outcomes, and the ledger sums it up."
        )
    if method == "ledger" or (stores and not (method or model)):
        from moot.cli.ledger_view import print_blamed

        if stores != paths:
            raise InputError("The ledger replays a store of Moot's own games. Blame logs in a command of their own.")
        if model or weights or answer or failure or with_answer or passing or agent_key or batch or rules:
            raise InputError(
                "The ledger takes no model, batch, weights, answer, failure, rule or other logs. "
                "To use them, give --method."
            )
        if confirm and stores[1:] and is_dry_run():
            raise InputError("--confirm --dry-run takes one store at a time.")
        complete = True
        for path in stores:
            blamed = moot.open_store(path, trust=trust).ledgers(
                episode,
                metric=metric,
                futures=futures,
                thorough=thorough,
                confirm=confirm,
                suspects=suspects,
                plays=plays,
                budget=budget,
                concurrency=concurrency,
                set=sets,
            )
            emit(*blamed.records()) if as_json else print_blamed(path, blamed)
            complete &= blamed.complete
        finish(complete)

    from moot.cli.review_view import ReviewPrinter

    if confirm or futures or thorough or metric != "score":
        raise InputError("--confirm, --futures, --thorough and --metric need a store: a log cannot be replayed.")
    with closing(ReviewPrinter(as_json=as_json, quiet=summary)) as printer:
        result = moot.blame_logs(
            paths,
            method=method,
            model=model,
            episode=episode,
            answer=answer,
            failure=failure,
            outcomes=outcomes,
            with_answer=with_answer,
            passing=passing,
            weights=weights,
            agent_key=agent_key,
            reason_first=reason_first,
            context=context,
            store=verdicts,
            budget=budget,
            concurrency=concurrency,
            set=sets,
            batch=batch,
            rules=rules,
            name_kinds=summary or not (as_json or stores),
            each=printer.show,
        )
    # A store may hold several games, which are never pooled. The ledger sums it up.
    if summary and as_json:
        emit(result.summary())
    elif summary or (printer.runs > 1 and not as_json and not stores):
        from moot.cli.summary_view import print_summary

        print_summary(result.tally)
    finish(result.complete)
