"""Outcomes kept in a CSV file, for logs that do not say whether their runs passed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from moot.errors import InputError
from moot.monitor import monitor
from moot.readers.containers import Source, lines_of, opened, opening
from moot.readers.formats.table import column
from moot.readers.outcomes import as_outcome
from moot.readers.sheets import find_header, sheet_records
from moot.runs.run_table import RunTable
from moot.trace import Trace

# Of several that a file has, the first listed here is used.
_NAMES = ("log", "file", "filename", "logfile", "path", "source", "run", "runid", "trace", "traceid", "id", "name")
_OUTCOMES = ("passed", "outcome", "success", "pass", "correct", "iscorrect", "resolved", "failed", "result", "status")
_MARKS = ("reward", "score")
_UNKNOWN = ("", "unknown", "na", "none", "null", "nan")
_WORDS = {"y": True, "ok": True}
_WHOLE = re.compile(r"^(\d+)\.0$")
"""A numeric id, as a table of floats saves it."""
_UNCLEAR = ("p", "c", "i")
"""Inspect's grades. In a sheet, P is as likely to mean "passed" as "partial"."""


@dataclass(frozen=True, slots=True)
class OutcomeRow:
    place: str
    log: str
    passed: bool | None


class OutcomeTable(RunTable[OutcomeRow]):
    def __init__(self, path: Path) -> None:
        super().__init__(_rows(path), "outcome", lambda row: row.passed)
        if not self:
            raise InputError(f"{path}: there are no outcomes under the header.")


@dataclass(frozen=True, slots=True)
class Outcomes:
    """What the user knows of the runs' outcomes."""

    table: OutcomeTable | None = None
    passing: Path | None = None
    """The folder of runs that passed."""

    @classmethod
    def of(cls, table: str | Path | None, passing: object = None) -> Self:
        folder = Path(passing) if isinstance(passing, str | Path) else None
        return cls(OutcomeTable(Path(table)) if table else None, folder)

    def note_unused(self) -> None:
        if self.table and (rows := self.table.unused()):
            others = f", nor do {len(rows) - 1:,} more rows" * (len(rows) > 1)
            monitor().notify(f"{rows[0].place}: '{rows[0].log}' names no run that was read{others}.")

    def apply(self, trace: Trace, file: Path) -> Trace:
        """A run's outcome comes from the table, else from its log, else from its being among the passing runs."""
        row = self.table.row_for(trace, file) if self.table else None
        if row and row.passed is not None:
            return replace(trace, passed=row.passed)
        if trace.passed is None and self.passing and is_under(file, self.passing):
            return replace(trace, passed=True)
        return trace


def is_under(file: Path, path: Path) -> bool:
    return file.resolve().is_relative_to(path.resolve())


def _rows(path: Path) -> Iterator[OutcomeRow]:
    source = Source(path)
    with opened(source) as file:
        head, lines = opening(lines_of(file, source))
        header = find_header(head, lambda names: _columns(names) is not None)
        if not (header and (columns := _columns(header.names))):
            raise source.error("no header names the columns log and passed. Add one: log,passed")
        name, outcome = columns
        for cells, line in sheet_records(lines, header, source):
            if not cells[name]:
                raise source.error(f"the column '{name}' is empty. Give the name of the log's file.", line)
            passed = _outcome(cells[outcome])
            if passed is None and column(cells[outcome]) not in _UNKNOWN:
                raise source.error(
                    f"'{cells[outcome][:40]}' is no outcome. Write true or false, or leave the cell empty.", line
                )
            if passed is not None and column(outcome) == "failed":
                passed = not passed
            yield OutcomeRow(f"{path}, {line}", _WHOLE.sub(r"\1", cells[name]), passed)


def _columns(headings: list[str]) -> tuple[str, str] | None:
    """The headings of the runs' names and of their outcomes."""
    spelled = {column(heading): heading for heading in headings}
    name, outcome = (
        next((spelled[each] for each in known if each in spelled), None) for known in (_NAMES, _OUTCOMES + _MARKS)
    )
    return (name, outcome) if name and outcome else None


def _outcome(cell: str) -> bool | None:
    word = cell.casefold()
    return None if word in _UNCLEAR else _WORDS.get(word, as_outcome(word.replace(",", ".")))
