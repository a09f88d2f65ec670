"""Finds the labelled logs under a folder, for fitting and scoring."""

from dataclasses import dataclass
from pathlib import Path

from moot.blame.methods.ranker.model import holds_weights
from moot.errors import InputError
from moot.monitor import monitor
from moot.readers import Label
from moot.runs.label_table import LabelTable
from moot.runs.source import RunSource
from moot.trace import Trace


@dataclass(frozen=True, slots=True)
class Labelled:
    trace: Trace
    label: Label
    subset: str
    """The subfolder that holds the log, or the folder's own name for a log at its top."""


def labelled_logs(
    folder: Path, labels: Path | None = None, *, agent_key: str | None = None
) -> tuple[list[Labelled], bool]:
    """The labelled runs, and whether every file could be used. With `labels`, the logs' own labels are ignored."""
    if not folder.exists():
        raise InputError(f"{folder}: there is no such folder.")
    table = LabelTable(labels) if labels else None

    def is_no_log(file: Path) -> bool:
        return holds_weights(file) or bool(labels and file.samefile(labels))

    source, logs, unlabelled = RunSource(folder, agent_key=agent_key, labels=table or True, skip=is_no_log), [], []
    for run in source:
        if run.label:
            logs.append(Labelled(run.trace, run.label, _subset(run.file or folder, folder)))
        else:
            unlabelled.append(run.trace.source)
    for row in table.unused() if table else ():
        source.note_problem(f"{row.place}: no readable log under {folder} is called '{row.log}'.")
    if not logs:
        raise InputError(f"{folder}: there are no labelled logs. Give labels with --labels FILE.csv: log, agent, step.")
    if unlabelled:
        monitor().notify(f"Left out {len(unlabelled):,} of the logs, such as {unlabelled[0]}: no label.")
    return logs, not source.problems


def _subset(file: Path, folder: Path) -> str:
    inner = file.relative_to(folder).parts[:-1]
    return inner[0] if inner else file.absolute().parent.resolve().name
