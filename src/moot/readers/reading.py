"""Passes each record of a log to the reader of its format, and turns the runs that come back into traces."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from moot.errors import InputError
from moot.readers.containers import RawRecord, Source
from moot.readers.formats import COLLECTORS, WHOLE, chat, langgraph
from moot.readers.labels import Label, label_of
from moot.readers.pages import Pages
from moot.readers.records import records_in_memory, records_of
from moot.readers.transcript import Transcript
from moot.readers.values import Json, mapping
from moot.trace import Trace

# Where APIs and exports put their list of records.
_WRAPPERS = ("data", "spans", "traces", "runs", "items", "results", "records", "rows", "events", "logs", "simulations")


def read(path: Path | str, *, agent_key: str | None = None) -> Iterator[Trace]:
    """The runs of one file, or of standard input for `-`. If part of it is bad, the rest precedes the error."""
    source = Source(Path(path), agent_key)
    return (trace for trace, _ in _traces(records_of(source), source))


def read_labelled(path: Path | str, *, agent_key: str | None = None) -> Iterator[tuple[Trace, Label | None]]:
    """The runs of one file, each with its label if it has one."""
    source = Source(Path(path), agent_key)
    return ((trace, label_of(fields, trace)) for trace, fields in _traces(records_of(source), source))


def read_messages(value: object, *, source: str = "messages", agent_key: str | None = None) -> Iterator[Trace]:
    """The runs in a list of messages, or in any value that a JSON log holds. Objects are read by `model_dump()`."""
    log = Source(Path("-"), agent_key, source)
    return (trace for trace, _ in _traces(records_in_memory(value, log), log))


def _traces(records: Iterable[RawRecord], source: Source) -> Iterator[tuple[Trace, Json]]:
    """Looks one run ahead, since only a log with several puts their ids in their names."""
    dispatcher, log = _Dispatcher(source), source.name or str(source.path)
    runs = dispatcher.runs(records)
    if first := next(runs, None):
        second = next(runs, None)
        names: set[str] = set()
        for number, run in enumerate(chain([first], [second] if second else [], runs), 1):
            name = run.id or str(number)
            while name in names:
                name = f"{name}-{number}"
            names.add(name)
            yield run.trace(f"{log}#{name}" if second else log, source.agent_key), run.label
    dispatcher.raise_problems(found_runs=first is not None)


class _Dispatcher:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._collectors = [collector(source) for collector in COLLECTORS]
        self._rows = chat.Rows(source)
        self._unknown: RawRecord | None = None
        self._problem: InputError | None = None
        self._collected = False
        self._advice = ""
        self._pages = Pages()

    def runs(self, records: Iterable[RawRecord]) -> Iterator[Transcript]:
        try:
            for run in chat.latest_states(self._all_runs(records)):
                if self._pages.warning:
                    run.warn(self._pages.warning)
                if run.steps:
                    yield run
                elif run.warnings:
                    self._advice = run.warnings[0]
        except RecursionError:  # JSON within strings within JSON, each within the limit
            self._problem = self._source.too_nested()

    def raise_problems(self, *, found_runs: bool) -> None:
        """A cut or unknown line is only a warning where a run spans many lines. All else is an error."""
        source = self._source
        if self._problem:
            raise self._problem
        if source.damaged_lines and not (self._collected and source.is_only_cut_short):
            others = f" (the first of {len(source.damaged_lines)} such lines)" * (len(source.damaged_lines) > 1)
            raise source.error(f"not valid JSON{others}. Mend or remove it.", f"line {source.damaged_lines[0]}")
        if self._unknown and not self._collected:
            keys = ", ".join(key[:30] for key in list(mapping(self._unknown.value))[:8])
            raise source.error(
                f"this is no log that Moot knows{f' (its fields: {keys})' if keys else ''}. Give a list of messages, "
                "each with `role` and `content`, or name the field that holds the agent with --agent-key.",
                self._unknown.place,
            )
        if not found_runs:
            raise source.error(f"the log has no steps. {self._advice or 'Check that the run wrote its messages.'}")

    def _all_runs(self, records: Iterable[RawRecord]) -> Iterator[Transcript]:
        source = self._source
        try:
            for record in records:
                self._note_pages(record.value)
                try:
                    yield from self._dispatch(record, self._rows)
                except InputError as error:
                    self._problem = self._problem or error
        except InputError as error:
            self._problem = error
            return
        for run in chain(*(collector.runs() for collector in self._collectors), self._rows.runs()):
            self._collected |= bool(run.steps)
            if source.damaged_lines:
                state = "cut short" if source.is_only_cut_short else "damaged"
                run.warn(f"Line {source.damaged_lines[0]} is {state}, and was left out.")
            if self._unknown:
                run.warn(f"Records of no known format were left out, the first at {self._unknown.place or 'line 1'}.")
            yield run

    def _note_pages(self, value: object) -> None:
        for page in value if isinstance(value, list) else [value]:
            self._pages.note(mapping(page))

    def _dispatch(self, record: RawRecord, rows: chat.Rows) -> Iterator[Transcript]:
        if isinstance(record.value, list) and (part := langgraph.stream_part(record.value)):
            record = RawRecord(part, record.place)
        if isinstance(record.value, list):
            yield from self._dispatch_list(record)
        elif not isinstance(record.value, dict):
            self._unknown = self._unknown or record
        elif any(collector.take(record) for collector in self._collectors):
            return
        elif (runs := self._whole_runs(record)) is not None:
            yield from runs
        elif not rows.take(record):
            wrapped = [value for key, value in record.value.items() if key in _WRAPPERS and isinstance(value, list)]
            if not wrapped:
                self._unknown = self._unknown or record
            for items in wrapped:
                yield from self._dispatch_list(RawRecord(items, record.place))

    def _whole_runs(self, record: RawRecord) -> Iterable[Transcript] | None:
        return next((runs for form in WHOLE if (runs := form(record, self._source)) is not None), None)

    def _dispatch_list(self, record: RawRecord) -> Iterator[Transcript]:
        """A list of messages is one run. In any other list, each item is a record."""
        rows = chat.Rows(self._source)
        before = self._unknown
        items = [RawRecord(item, f"{record.place}, item {n}".removeprefix(", ")) for n, item in enumerate(record.value)]
        for item in items:
            yield from self._dispatch(item, rows)
        if rows.count and rows.count < len(items) and self._unknown is not before:
            self._unknown = before  # to leave it out would shift the numbers of the steps after it
            yield chat.run_of_messages(items, self._source)
        else:
            yield from rows.runs()
