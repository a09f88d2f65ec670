from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options

_OUTCOMES = "Columns: log, passed. Give one file for both sides, or one for each."
_PAIR_BY = "Pair runs that have the same task, or the same file name or id."
_FAIL_IF = "Exit 1 if the failure rate clearly rose, or else if it or any pattern did."


def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A folder or file of logs, or a store.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="Another of the same kind.")],
    outcomes: Annotated[list[Path] | None, typer.Option(metavar="FILE.csv", help=_OUTCOMES)] = None,
    pair_by: Annotated[str | None, typer.Option(metavar="task|name", help=_PAIR_BY)] = None,
    fail_if: Annotated[str | None, typer.Option(metavar="rose|any-rose", help=_FAIL_IF)] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request.")] = None,
    rules: options.Rules = None,
    agent_key: options.AgentKey = None,
    as_json: options.Json = False,
) -> None:
    """Say whether a fix worked: the change in the failure rate and in each pattern."""
    from moot.cli.comparison_view import print_comparison
    from moot.cli.terminal import emit, finish, say

    result = moot.compare(
        before,
        after,
        outcomes=outcomes or (),
        agent_key=agent_key,
        pair_by=pair_by,
        fail_if=fail_if,
        rules=rules,
        markdown=markdown,
    )
    if as_json:
        emit(*result.records())
    else:
        for comparison in result.comparisons:
            print_comparison(comparison)
        if result.gate:
            say(result.gate, "bold red" if result.regressed else "bold")
    finish(result.complete and not result.regressions)
