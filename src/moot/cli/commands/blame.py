from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import InputError

_METHODS = (
    "ledger (for a store), ranker, trace-back (with --model), all-at-once, step-by-step, binary-search or hybrid."
)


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
    with_answer: options.WithAnswer = False,
    reason_first: options.ReasonFirst = True,
    context: options.Context = options.CONTEXT,
    verdicts: options.Verdicts = options.VERDICTS,
    weights: options.Weights = None,
    passing: options.PassingRuns = None,
    outcomes: options.Outcomes = None,
    summary: Annotated[bool, typer.Option("--summary", help="Logs: print only what the runs have in common.")] = False,
    agent_key: options.AgentKey = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    sets: options.JudgeSets = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Name the agent and the step at fault: by replay for a store, from the text for any log."""
    from moot.cli.paying import Spending
    from moot.store import is_store

    spending, stores = Spending(budget, concurrency, sets or ()), [path for path in paths if is_store(path)]
    if stores and (outcomes or summary):
        raise InputError(
            "--outcomes and --summary are for logs. A store knows its outcomes, and the ledger sums it up."
        )
    if method == "ledger" or (stores and not (method or model)):
        from moot.blame.methods.ledger import EFFORT
        from moot.blame.methods.ledger.stored import Options
        from moot.cli.blame_store import Confirmation, blame_store

        if stores != paths:
            raise InputError("The ledger replays a store of Moot's own games. Blame logs in a command of their own.")
        if model or weights or answer or with_answer or passing or agent_key:
            raise InputError("The ledger takes no model, weights, answer or other logs. To use them, give --method.")
        how = Options(metric, futures, float("inf") if thorough else EFFORT)
        confirmation = Confirmation(suspects, plays, spending) if confirm else None
        whole = all([blame_store(path, episode, how, confirmation, trust=trust, as_json=as_json) for path in stores])  # noqa: C419
    else:
        from moot.blame.logs import choose_method
        from moot.cli.batch import Batch
        from moot.cli.blame_logs import blame_logs
        from moot.cli.docket import Docket
        from moot.cli.judging import Court
        from moot.runs.outcomes import Outcomes

        if confirm or futures or thorough or metric != "score" or (episode and not stores):
            raise InputError(
                "--confirm, --futures, --thorough, --metric and --episode need a store: a log cannot be replayed."
            )
        method = choose_method(method, model)
        court = Court.of(model, spending, verdicts, reason_first=reason_first, context=context) if model else None
        docket = Docket(Batch(paths), Outcomes.of(outcomes, passing), agent_key, episode, answer, with_answer)
        whole = blame_logs(docket, method, weights, court, as_json=as_json, only_summary=summary)
    if not whole:
        raise typer.Exit(1)
