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
from moot.runs.run_table import RunTable
from moot.trace import Trace

_NEEDED = {"log", "agent", "step"}
_SYNONYMS = {"file": "log", "mistakeagent": "agent", "mistakestep": "step", "groundtruth": "answer"}
_STEP = re.compile(r"(\d{1,9})(?:[.,]0{1,2})?")


@dataclass(frozen=True, slots=True)
class LabelRow:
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


class LabelTable(RunTable[LabelRow]):
    def __init__(self, path: Path) -> None:
        super().__init__(_rows(path), "label", lambda row: (folded(row.agent), row.step))
        if not self:
            raise InputError(f"{path}: there are no labels under the header.")


def _rows(path: Path) -> Iterator[LabelRow]:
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
            yield LabelRow(f"{path}, {line}", cells["log"], cells["agent"], int(step[1]), cells.get("answer", ""))


def _column(heading: str) -> str:
    return _SYNONYMS.get(name := column(heading), name)
