from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options
from moot.errors import InputError


def report(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A store, a log, a folder of logs, or -.")],
    to: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Where the page goes.")] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a store's figures there, as SVG, PNG and PDF.")
    ] = None,
    episode: options.Episode = None,
    metric: Annotated[str, typer.Option(metavar="NAME", help="The metric to compare conditions on.")] = "score",
    answer: Annotated[str | None, typer.Option(metavar="TEXT", help="A log's right answer, if you know it.")] = None,
    weights: options.Weights = None,
    passing: options.PassingRuns = None,
    outcomes: options.Outcomes = None,
    rules: options.Rules = None,
    agent_key: options.AgentKey = None,
    verdicts: options.Verdicts = options.VERDICTS,
    trust: options.Trust = False,
) -> None:
    """Write a study, an episode or logs as one page that works offline."""
    from moot.cli.terminal import finish, say

    if not (to or figures):
        raise InputError("Say where the report goes, as in --to report.html.")
    if figures:
        count = moot.open_store(path, trust=trust).export_figures(figures, metric)
        say(f"Wrote {count} figures to {figures}, each as SVG, PNG and PDF.")
    if to:
        complete = moot.write_report(
            path,
            to,
            episode=episode,
            metric=metric,
            trust=trust,
            answer=answer,
            outcomes=outcomes,
            passing=passing,
            weights=weights,
            agent_key=agent_key,
            store=verdicts,
            rules=rules,
        )
        say(f"Wrote the report to {to}")
        finish(complete)
