from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options
from moot.cli.dry_run import with_dry_run

_METHODS = (
    "evidence, ranker, trace-back (with --model), all-at-once, step-by-step, binary-search or hybrid; "
    "or paper, for the last four, without the right answer and with it."
)


@with_dry_run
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
    batch: options.Batch = False,
    sets: options.JudgeSets = None,
    as_json: options.Json = False,
) -> None:
    """Measure a method of blame on labelled logs, beside trivial baselines."""
    from moot.cli.score_view import print_scores
    from moot.cli.terminal import emit, finish

    scores = moot.score_method(
        folder,
        method=method,
        model=model,
        labels=labels,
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
    )
    emit(*scores.records()) if as_json else print_scores(scores)
    finish(scores.complete)
