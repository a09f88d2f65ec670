from collections.abc import Iterator
from pathlib import Path

from moot.readers.containers import Source, json_records, lines_of, opened, opening
from moot.readers.formats import chat
from moot.readers.labels import Label, label_of
from moot.readers.values import Json
from moot.trace import Trace


def read(path: Path | str, *, agent_key: str | None = None) -> Iterator[Trace]:
    """The runs of one file, or of standard input for `-`."""
    return (trace for trace, _ in _traces(Source(Path(path), agent_key)))


def read_labelled(path: Path | str, *, agent_key: str | None = None) -> Iterator[tuple[Trace, Label | None]]:
    """The runs of one file, each with its label if it has one."""
    return ((trace, label_of(fields, trace)) for trace, fields in _traces(Source(Path(path), agent_key)))


def _traces(source: Source) -> Iterator[tuple[Trace, Json]]:
    with opened(source) as file:
        head, lines = opening(lines_of(file, source), 1)
        if not head:
            raise source.error("the file is empty.")
        for record in json_records(lines, source):
            if (runs := chat.read(record, source)) is None:
                raise source.error("this is no log that Moot knows.", record.place)
            for run in runs:
                name = f"{source.path}#{run.id or record.place}" if record.place else str(source.path)
                task = run.task or next((step.text for step in run.steps if step.kind == "user"), "")
                yield Trace(name, run.finished_steps(), run.format, task, run.passed), run.label
