from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import InputError

_METHODS = "ranker, trace-back (with --model), all-at-once, step-by-step, binary-search or hybrid."


def score(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Labelled logs; each subfolder is a subset.")],
    method: Annotated[str | None, typer.Option(metavar="NAME", help=_METHODS)] = None,
    model: options.JudgeModel = None,
    labels: options.LabelsFile = None,
    with_answer: options.WithAnswer = False,
    reason_first: options.ReasonFirst = True,
    context: options.Context = options.CONTEXT,
    verdicts: options.Verdicts = options.VERDICTS,
    weights: options.Weights = None,
    passing: options.PassingRuns = None,
    agent_key: options.AgentKey = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    sets: options.JudgeSets = None,
    as_json: options.Json = False,
) -> None:
    """Measure a method of blame on labelled logs, beside trivial baselines."""
    from moot.blame.logs import choose_method
    from moot.cli import scoring
    from moot.cli.docket import ranking_of
    from moot.cli.judging import Court
    from moot.cli.labelled import load_labelled
    from moot.cli.paying import Spending

    method = choose_method(method, model)
    logs, all_read = load_labelled(folder, labels, agent_key)
    if len({log.label.computed for log in logs}) > 1:
        raise InputError(
            f"{folder} mixes computed labels with natural ones, which are far harder. Score each kind apart."
        )
    spending, ranking = Spending(budget, concurrency, sets or ()), ranking_of(weights, passing, agent_key)
    court = Court.of(model, spending, verdicts, reason_first=reason_first, context=context) if model else None
    card = scoring.score_method(logs, method, ranking, court, with_answer=with_answer)
    scoring.print_scores(logs, card, ranking, as_json=as_json)
    if card.unjudged or not all_read:
        raise typer.Exit(1)
