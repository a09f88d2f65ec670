"""Finds the logs in folders."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_SUFFIXES = {".json", ".jsonl", ".ndjson", ".eval"}


def log_files(paths: Iterable[Path | str]) -> Iterator[Path]:
    """The files named, and the logs under the folders named, in natural order and each run once."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        for entry in sorted(path.iterdir(), key=_natural):
            if not entry.name.startswith(".") and (entry.is_dir() or entry.suffix in _SUFFIXES):
                yield from log_files([entry])


def _natural(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"([0-9]+)", path.name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], path.name
