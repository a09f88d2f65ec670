from pathlib import Path
from typing import Annotated

import typer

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
    from moot.analysis.export import write_table
    from moot.analysis.tables import episode_table
    from moot.blame.evaluation.failures import WRITTEN, write_failures
    from moot.cli.terminal import say
    from moot.study.archive import Archive

    with Archive(store, trust=trust) as archive:
        if failures:
            fates = write_failures(archive, to)
            say(f"Wrote {fates.pop(WRITTEN, 0):,} failed episodes to {to}, with computed labels.")
            for fate, count in fates.items():
                say(f"{count:,} more {fate}.")
        else:
            write_table(table := episode_table(archive), to)
            say(f"Wrote {table.height:,} episodes to {to}.")
