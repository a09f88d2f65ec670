"""Finds the labelled logs under a folder, for fitting and scoring."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from moot.blame.evidence import Evidence
from moot.blame.methods.ranker import Passing
from moot.blame.methods.ranker.model import holds_weights
from moot.errors import InputError
from moot.readers import Label, log_files, read, read_labelled
from moot.runs.label_table import LabelTable
from moot.runs.run_table import AmbiguousRow
from moot.trace import Trace


@dataclass(frozen=True, slots=True)
class Labelled:
    trace: Trace
    label: Label
    subset: str
    """The subfolder that holds the log, or the folder's own name for a log at its top."""


@dataclass(frozen=True, slots=True)
class Skipped:
    message: str
    """Names the file and the cause."""
    broken: bool
    """False for a sound log that only lacks a label."""


def labelled_logs(
    folder: Path, labels_csv: Path | None = None, *, agent_key: str | None = None
) -> Iterator[Labelled | Skipped]:
    """Each run under the folder, or why it cannot be used. With `labels_csv`, the logs' own labels are ignored."""
    if not folder.exists():
        raise InputError(f"{folder}: there is no such folder.")
    table = LabelTable(labels_csv) if labels_csv else None
    for file in log_files([folder]):
        try:
            if not (holds_weights(file) or (labels_csv and file.samefile(labels_csv))):
                yield from _runs(file, _subset(file, folder), table, agent_key)
        except AmbiguousRow:
            raise
        except (InputError, OSError) as error:
            yield _unreadable(file, error)
    for row in table.unused() if table else ():
        yield Skipped(f"{row.place}: no readable log under {folder} is called '{row.log}'.", broken=True)


def passing_runs(
    folder: Path, *, agent_key: str | None = None, visit: Callable[[Path, Evidence], None] | None = None
) -> tuple[Passing, list[Skipped]]:
    """What `--passing` names, and the files in it that could not be read. `visit` is shown each run that counts."""
    if not folder.exists():
        raise InputError(f"{folder}: there is no such folder.")
    passing, skipped = Passing(), []

    def traces() -> Iterator[tuple[Path, Trace]]:
        for file in log_files([folder]):
            try:
                yield from ((file, trace) for trace in read(file, agent_key=agent_key) if trace.passed is not False)
            except (InputError, OSError) as error:
                skipped.append(_unreadable(file, error))

    for file, trace in traces():
        passing.add(evidence := Evidence(trace))
        if visit:
            visit(file, evidence)
    if not passing.runs:
        cause = f" {skipped[0].message}" if skipped else ""
        raise InputError(f"{folder}: --passing needs logs of runs that passed, and there are none here.{cause}")
    return passing, skipped


def _unreadable(file: Path, error: InputError | OSError) -> Skipped:
    return Skipped(f"{file}: {error.strerror}." if isinstance(error, OSError) else str(error), broken=True)


def _runs(file: Path, subset: str, table: LabelTable | None, agent_key: str | None) -> Iterator[Labelled | Skipped]:
    unlabelled = ((trace, None) for trace in read(file, agent_key=agent_key))
    for trace, label in unlabelled if table else read_labelled(file, agent_key=agent_key):
        row = table.row_for(trace, file) if table else None
        try:
            label = row.label(trace) if row else label
        except InputError as error:
            yield Skipped(str(error), broken=True)
        else:
            yield Labelled(trace, label, subset) if label else Skipped(f"{trace.source}: no label.", broken=False)


def _subset(file: Path, folder: Path) -> str:
    inner = file.relative_to(folder).parts[:-1]
    return inner[0] if inner else file.absolute().parent.resolve().name
