from pathlib import Path
from typing import Annotated

import typer

import moot
from moot.cli import options


def export(
    store: options.Store,
    to: Annotated[
        Path, typer.Option(metavar="FILE", help="A .csv, .jsonl or .parquet file; with --failures, a folder.")
    ],
    failures: Annotated[
        bool, typer.Option("--failures", help="Write failed episodes as labelled logs for `moot score` and `moot fit`.")
    ] = False,
    trust: options.Trust = False,
) -> None:
    """Write a table with a row for each episode."""
    from moot.cli.terminal import say

    opened = moot.open_store(store, trust=trust)
    if failures:
        fates = opened.export_failures(to)
        say(f"Wrote {fates.pop('written', 0):,} failed episodes to {to}, with computed labels.")
        for fate, count in fates.items():
            say(f"{count:,} more {fate}.")
    else:
        say(f"Wrote {opened.export(to):,} episodes to {to}.")
