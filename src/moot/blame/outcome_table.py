"""Outcomes kept in a CSV file, for logs that do not say whether their runs passed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from moot.blame.run_table import RunTable
from moot.errors import InputError
from moot.readers.containers import Source, lines_of, opened, opening
from moot.readers.formats.table import column
from moot.readers.outcomes import as_outcome
from moot.readers.sheets import find_header, sheet_records
from moot.trace import Trace

# Of several that a file has, the first listed here is used.
_NAMES = ("log", "file", "filename", "logfile", "path", "source", "run", "runid", "trace", "traceid", "id", "name")
_OUTCOMES = ("passed", "outcome", "success", "pass", "correct", "iscorrect", "resolved", "failed", "result", "status")
_MARKS = ("reward", "score")
_UNKNOWN = ("", "unknown", "na", "none", "null", "nan")
_WORDS = {"y": True, "ok": True}
_UNCLEAR = ("p", "c", "i")
"""Inspect's grades. In a sheet, P is as likely to mean "passed" as "partial"."""


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    log: str
    passed: bool | None


class OutcomeTable(RunTable[Row]):
    def __init__(self, path: Path) -> None:
        super().__init__(_rows(path), "outcome", lambda row: row.passed)
        self.path = path
        if not self:
            raise InputError(f"{path}: there are no outcomes under the header.")

    def apply(self, trace: Trace, file: Path) -> Trace:
        """The run with its row's outcome, which overrides the log's own."""
        row = self.row_for(trace, file)
        return trace if row is None or row.passed is None else replace(trace, passed=row.passed)


def _rows(path: Path) -> Iterator[Row]:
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
            yield Row(f"{path}, {line}", cells[name], passed)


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
