"""Gathers spans from all over a file, and makes a run of each trace or session."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from moot.readers.containers import RawRecord, Source
from moot.readers.spans.copies import LoneCalls
from moot.readers.spans.losses import warn_of_losses
from moot.readers.spans.span import Span
from moot.readers.spans.tree import Tree
from moot.readers.spans.walk import Walk
from moot.readers.transcript import Transcript
from moot.readers.values import Json, first, word
from moot.readers.vocabularies import interpret

_SESSION_KEYS = ("gen_ai.conversation.id", "session.id")


@dataclass(frozen=True)
class SpanFormat:
    name: str
    spans_in: Callable[[Json], list[Span] | None]
    """None for a record of another format."""
    text_hint: str
    """How to make the writer record what was said."""
    naming_hint: str


class Spans:
    def __init__(self, source: Source, formats: Iterable[SpanFormat]) -> None:
        self._source, self._formats = source, formats
        # Any line may add to any trace, so all must wait for the end. Pickled, they take no more room than the file.
        self._packed: dict[str, list[bytes]] = defaultdict(list)
        self._format_of: dict[str, SpanFormat] = {}
        self._sessions: dict[str, tuple[int, str]] = {}
        self._starts: dict[str, int] = {}
        self._trace_of: dict[str, str] = {}
        self._only_span: dict[str, str] = {}

    def take(self, record: RawRecord) -> bool:
        for form in self._formats:
            if (spans := form.spans_in(record.value)) is not None:
                for span in spans:
                    self._keep(span, form)
                return True
        return False

    def _keep(self, span: Span, form: SpanFormat) -> None:
        trace = span.trace_id
        self._packed[trace].append(pickle.dumps(span))
        self._format_of.setdefault(trace, form)
        if self._only_span.setdefault(trace, span.id) != span.id:
            self._only_span[trace] = ""
        if trace:
            self._trace_of[span.id] = trace
        if span.start:
            self._starts[trace] = min(span.start, self._starts.get(trace, span.start))
        if session := span.session or word(first(span.attributes, *_SESSION_KEYS)):
            self._sessions[trace] = min((span.start, session), self._sessions.get(trace, (span.start, session)))

    def _place_orphans(self) -> None:
        """A row with no trace id belongs where another row of its span is, or else its parent."""
        orphans: list[Span] = [pickle.loads(packed) for packed in self._packed.pop("", [])]
        for span in sorted(orphans, key=lambda span: (not span.start, span.start, -span.end)):
            span.trace_id = self._trace_of.get(span.id) or self._trace_of.get(span.parent_id, "")
            self._keep(span, self._format_of[""])

    def runs(self) -> Iterator[Transcript]:
        self._place_orphans()
        groups: dict[str, list[str]] = defaultdict(list)
        for trace in sorted(self._packed, key=lambda trace: (self._starts.get(trace, 0), trace)):
            groups[self._sessions.get(trace, (0, trace))[1]].append(trace)
        singles = {trace: pieces for trace, pieces in self._packed.items() if self._only_span[trace]}
        lone = LoneCalls(
            lambda trace: interpreted(map(pickle.loads, singles[trace]))[0],
            ((self._starts.get(trace, 0), trace) for trace in singles),
        )
        for name, traces in groups.items():
            kept = (self._packed.pop(trace) for trace in traces if trace not in lone.copies)
            spans = interpreted(pickle.loads(packed) for pieces in kept for packed in pieces)
            lone.claim(spans)
            if spans:
                run = run_of(spans, self._format_of[traces[0]], self._source.agent_key)
                run.id = name
                yield run


def interpreted(pieces: Iterable[Span]) -> list[Span]:
    """Each span once, with its meaning."""
    merged: dict[tuple[str, str], Span] = {}
    for piece in pieces:
        if (known := merged.setdefault((piece.trace_id, piece.id), piece)) is not piece:
            known.merge(piece)
    for span in merged.values():
        interpret(span)
    return list(merged.values())


def run_of(spans: list[Span], form: SpanFormat, agent_key: str | None) -> Transcript:
    outcomes = [span.passed for span in spans if span.passed is not None]
    run = Transcript(form.name, passed=all(outcomes) if outcomes else None, naming_hint=form.naming_hint)
    tree = Tree(spans, agent_key)
    run.found_agent_key = tree.named_by_key
    walk = Walk(tree, run)
    walk.walk()
    warn_of_losses(run, tree, walk, form.text_hint)
    if run.passed is None and tree.crashed():
        run.passed = False
    return run
