"""Writes a table to a file, in the format that its name asks for."""

from io import BytesIO
from pathlib import Path

import polars as pl

from moot.errors import InputError
from moot.files import write_file
from moot.safety import spreadsheet_cell
from moot.store import is_store

SUFFIXES = (".csv", ".jsonl", ".parquet")


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}.")
    if is_store(path):
        raise InputError(f"{path} is a store, and would be lost. Name another file.")


def write_table(table: pl.DataFrame, path: Path) -> None:
    check_table_path(path)
    suffix = path.suffix.lower()
    # In memory, since Polars hides the cause of a failed write.
    file = BytesIO()
    if suffix == ".csv":
        inert = pl.col(pl.String).map_elements(spreadsheet_cell, return_dtype=pl.String)
        table.with_columns(inert).rename(spreadsheet_cell).write_csv(file)
    elif suffix == ".jsonl":
        table.write_ndjson(file)
    else:
        table.write_parquet(file)
    write_file(path, file.getvalue())
