from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options

_OUTCOMES = "Columns: log, passed. Give one file for both sides, or one for each."


def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A folder or file of logs, or a store.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="Another of the same kind.")],
    outcomes: Annotated[list[Path] | None, typer.Option(metavar="FILE.csv", help=_OUTCOMES)] = None,
    agent_key: options.AgentKey = None,
    as_json: options.Json = False,
) -> None:
    """Say whether a fix worked: the change in the failure rate and in each pattern."""
    from moot.cli.comparison_view import print_comparison
    from moot.cli.terminal import emit, finish

    result = moot.compare(before, after, outcomes=outcomes or (), agent_key=agent_key)
    for comparison in result.comparisons:
        emit(*comparison.records()) if as_json else print_comparison(comparison)
    finish(result.complete)
