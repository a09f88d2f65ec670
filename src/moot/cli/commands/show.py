from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options


def show(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A store, a log, a folder of logs, or - for standard input.")
    ],
    episode: options.Episode = None,
    step: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="One step in full; in a store, with its prompt and reply.")
    ] = None,
    agent_key: options.AgentKey = None,
    as_json: options.Json = False,
) -> None:
    """List a store's episodes, or print the steps of a run."""
    from moot.cli.log_view import show_logs
    from moot.cli.trace_view import show_store
    from moot.store import is_store

    if is_store(path):
        show_store(path, episode, step, as_json=as_json)
    elif not show_logs(path, episode, step, agent_key, as_json=as_json):
        raise typer.Exit(1)
