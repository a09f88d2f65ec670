from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options


def export(
    store: options.Store,
    to: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .jsonl or .parquet file.")],
) -> None:
    """Write a table with a row for each episode."""
    from moot.analysis.export import write_table
    from moot.analysis.tables import episode_table
    from moot.cli.terminal import say
    from moot.study.archive import Archive

    with Archive(store) as archive:
        table = episode_table(archive)
    write_table(table, to)
    say(f"Wrote {table.height:,} episodes to {to}.")
