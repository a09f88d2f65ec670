"""A CSV file with a row for each run, kept beside the logs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from moot.errors import InputError
from moot.trace import Trace


class _Row(Protocol):
    @property
    def place(self) -> str: ...
    @property
    def log(self) -> str: ...


Row = TypeVar("Row", bound=_Row)


class AmbiguousRow(InputError):
    """A row may already have gone to the wrong log, so the rest cannot be trusted."""


class RunTable(Generic[Row]):
    """A row names its run by the end of its path, with or without the suffix, by its id, or by both with `#`."""

    def __init__(self, rows: Iterable[Row], what: str, content: Callable[[Row], object]) -> None:
        """`what` is the word for what a row gives, and two rows for one run must agree in their `content`."""
        self._rows: dict[str, Row] = {}
        self._matched: dict[str, str] = {}
        for row in rows:
            first = self._rows.setdefault(_key(row.log), row)
            if content(first) != content(row):
                raise InputError(f"{row.place}: '{row.log}' already has another {what} ({first.place}). Keep one.")

    def __len__(self) -> int:
        return len(self._rows)

    def row_for(self, trace: Trace, file: Path) -> Row | None:
        key = next((name for name in _names(file, trace.source.removeprefix(str(file))) if name in self._rows), None)
        if key is None:
            return None
        row = self._rows[key]
        if (other := self._matched.setdefault(key, trace.source)) != trace.source:
            raise AmbiguousRow(f"{row.place}: '{row.log}' fits both {other} and {trace.source}. Give more of its name.")
        return row

    def unused(self) -> list[Row]:
        return [row for key, row in self._rows.items() if key not in self._matched]


def _key(name: str) -> str:
    return "/".join(part for part in name.casefold().replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _names(file: Path, run: str) -> Iterator[str]:
    """The ways to name a run, the most exact first."""
    parts = file.absolute().parts
    for ending in dict.fromkeys((run, "")):
        for start in range(len(parts)):
            name = "/".join(parts[start:])
            yield _key(name + ending)
            yield _key(name.removesuffix(file.suffix) + ending)
        if ending.startswith("#"):
            yield _key(ending[1:])
