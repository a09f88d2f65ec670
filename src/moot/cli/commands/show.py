from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options


def show(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A store.")],
    episode: options.Episode = None,
    step: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="One step in full, with its prompt and reply.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List a store's episodes, or print the steps of a run."""
    from moot.cli.trace_view import show_store

    show_store(path, episode, step, as_json=as_json)
