"""Labels kept in a CSV file beside the logs, for formats that have no place for one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from moot.errors import InputError, suggest
from moot.readers import Label
from moot.readers.containers import Source, lines_of, opened, opening
from moot.readers.formats.table import column
from moot.readers.sheets import find_header, sheet_records
from moot.readers.transcript import folded
from moot.trace import Trace

_NEEDED = {"log", "agent", "step"}
_SYNONYMS = {"file": "log", "mistakeagent": "agent", "mistakestep": "step", "groundtruth": "answer"}
_STEP = re.compile(r"(\d{1,9})(?:[.,]0{1,2})?")


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    log: str
    agent: str
    step: int
    answer: str

    def label(self, trace: Trace) -> Label:
        if self.step >= len(trace.steps):
            raise InputError(f"{self.place}: {trace.source} has steps 0 to {len(trace.steps) - 1}, not {self.step}.")
        spellings = {folded(agent): agent for agent in trace.agents}
        agent = self.agent or trace.steps[self.step].agent
        if agent not in trace.agents and folded(agent) not in spellings:
            raise InputError(f"{self.place}: {trace.source} has no agent '{agent}'. {suggest(agent, trace.agents)}")
        return Label(agent if agent in trace.agents else spellings[folded(agent)], self.step, answer=self.answer)


class LabelTable:
    """A row names its log by the end of its path, with or without the suffix, and `#` and a run's id if need be."""

    def __init__(self, path: Path) -> None:
        self._rows: dict[str, Row] = {}
        self._matched: dict[str, str] = {}
        for row in _rows(path):
            first = self._rows.setdefault(_key(row.log), row)
            if (folded(first.agent), first.step) != (folded(row.agent), row.step):
                raise InputError(f"{row.place}: '{row.log}' already has another label ({first.place}). Keep one.")
        if not self._rows:
            raise InputError(f"{path}: there are no labels under the header.")

    def row_for(self, trace: Trace, file: Path) -> Row | None:
        key = next((name for name in _names(file, trace.source.removeprefix(str(file))) if name in self._rows), None)
        if key is None:
            return None
        row = self._rows[key]
        if (other := self._matched.setdefault(key, trace.source)) != trace.source:
            raise AmbiguousLabel(
                f"{row.place}: '{row.log}' fits both {other} and {trace.source}. Give more of its name."
            )
        return row

    def unused(self) -> list[Row]:
        return [row for key, row in self._rows.items() if key not in self._matched]


class AmbiguousLabel(InputError):
    """A label may already have gone to the wrong log, so the rest cannot be trusted."""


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


def _rows(path: Path) -> Iterator[Row]:
    source = Source(path)
    with opened(source) as file:
        head, lines = opening(lines_of(file, source))
        if not (header := find_header(head, lambda names: _NEEDED.issubset(map(_column, names)))):
            raise source.error("no header names the columns log, agent and step. Add one: log,agent,step")
        header = header._replace(names=list(map(_column, header.names)))
        for cells, line in sheet_records(lines, header, source):
            if not cells["step"] and not cells["agent"]:
                continue  # Listed, but not yet labelled.
            if not cells["log"]:
                raise source.error("the column 'log' is empty. Give the name of the log's file.", line)
            if not (step := _STEP.fullmatch(cells["step"])):
                raise source.error(f"the step must be a whole number from 0, not '{cells['step'][:40]}'.", line)
            yield Row(f"{path}, {line}", cells["log"], cells["agent"], int(step[1]), cells.get("answer", ""))


def _column(heading: str) -> str:
    return _SYNONYMS.get(name := column(heading), name)
