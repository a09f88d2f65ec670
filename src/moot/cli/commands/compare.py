from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import InputError

_OUTCOMES = "Columns: log, passed. Give one file for both sides, or one for each."


def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A folder or file of logs, or a store.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="Another of the same kind.")],
    outcomes: Annotated[list[Path] | None, typer.Option(metavar="FILE.csv", help=_OUTCOMES)] = None,
    agent_key: options.AgentKey = None,
    as_json: options.Json = False,
) -> None:
    """Say whether a fix worked: the change in the failure rate and in each pattern."""
    from moot.blame.comparison.stores import compare_stores
    from moot.cli.comparing import compare_folders, print_comparison
    from moot.cli.terminal import emit
    from moot.store import is_store
    from moot.study.archive import Archive

    for path in (before, after):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
    if is_store(before) != is_store(after):
        raise InputError(f"Only one of {before} and {after} is a store. Compare two stores, or two sets of logs.")
    if is_store(before):
        if outcomes or agent_key:
            raise InputError("--outcomes and --agent-key are for logs. A store knows its outcomes and its seats.")
        with Archive(before) as was, Archive(after) as now:
            comparisons, whole = compare_stores(was, now), True
    else:
        comparison, whole = compare_folders(before, after, outcomes or [], agent_key)
        comparisons = [comparison]
    for comparison in comparisons:
        if as_json:
            for record in comparison.records():
                emit(record)
        else:
            print_comparison(comparison)
    if not whole:
        raise typer.Exit(1)
