from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options


def fit(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Labelled logs; each subfolder is one system.")],
    to: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights, as JSON.")],
    labels: options.LabelsFile = None,
    passing: Annotated[Path | None, typer.Option(metavar="DIR", help="Runs of the same system that passed.")] = None,
    agent_key: options.AgentKey = None,
) -> None:
    """Fit the ranker to labelled logs, and measure it on held-out ones."""
    from moot.cli.score_view import print_fit
    from moot.cli.terminal import finish, say

    result = moot.fit_ranker(folder, to, labels=labels, passing=passing, agent_key=agent_key)
    print_fit(result)
    say(f"Wrote weights fitted on {result.logs:,} log{'s' * (result.logs > 1)} to {to}.")
    finish(result.complete)
