from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options


def view(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A store, a log or a folder of logs.")],
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")] = 0,
    metric: Annotated[str, typer.Option(metavar="NAME", help="The metric to compare conditions on.")] = "score",
    weights: options.Weights = None,
    passing: options.PassingRuns = None,
    outcomes: options.Outcomes = None,
    rules: options.Rules = None,
    agent_key: options.AgentKey = None,
    verdicts: options.Verdicts = options.VERDICTS,
    trust: options.Trust = False,
) -> None:
    """Serve the report on this machine, with every run, and follow a study or a folder as it changes."""
    from moot.cli.terminal import say

    def ready(address: str) -> None:
        say(f"Showing {path} at {address} until you press Ctrl-C.")

    moot.view(
        path,
        port=port,
        metric=metric,
        trust=trust,
        outcomes=outcomes,
        passing=passing,
        weights=weights,
        agent_key=agent_key,
        store=verdicts,
        rules=rules,
        ready=ready,
    )
