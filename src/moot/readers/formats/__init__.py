"""One module a format, and the lists in which they are registered. The first to know a record takes it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Protocol

from moot.readers.containers import RawRecord, Source
from moot.readers.formats import (
    ag2,
    agents_sdk,
    atif,
    autogen,
    chat,
    claude_code,
    codex,
    crewai,
    gemini_cli,
    inspect_ai,
    langfuse,
    langgraph,
    langsmith,
    opentelemetry,
)
from moot.readers.spans.runs import Spans
from moot.readers.transcript import Transcript


class Collector(Protocol):
    """Reads a format whose runs are spread over many records."""

    def take(self, record: RawRecord) -> bool: ...

    def runs(self) -> Iterator[Transcript]: ...


# Formats in which one record holds whole runs. Each gives None for a record that is not its own.
WHOLE: tuple[Callable[[RawRecord, Source], Iterable[Transcript] | None], ...] = (
    atif.read,
    inspect_ai.read,
    autogen.read,
    crewai.read,
    chat.read,
)
COLLECTORS: tuple[Callable[[Source], Collector], ...] = (
    partial(Spans, formats=(agents_sdk.FORMAT, langsmith.FORMAT, langfuse.FORMAT, opentelemetry.FORMAT)),
    codex.Rollouts,
    gemini_cli.Sessions,
    claude_code.Sessions,
    crewai.Crews,
    langgraph.Threads,
)
# Formats that are not JSON: how to recognise each, and how to turn it into records.
TEXTS = {crewai.is_text: crewai.records_in, autogen.is_text: autogen.records_in, ag2.is_text: ag2.records_in}
