"""Finds the traces that only repeat a model call of another, as a second instrumentor writes them."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from moot.readers.formats.opentelemetry import FORMAT
from moot.readers.spans.copies import LoneCalls
from moot.readers.spans.runs import interpreted
from moot.readers.spans.span import Span

_REMEMBERED = 256


class RecentCalls:
    """The copy is the inner span, so it ends first and comes no later than the span that it repeats."""

    def __init__(self) -> None:
        self._lone: deque[Span] = deque(maxlen=_REMEMBERED)

    def note(self, request: Any) -> None:
        """Takes a trace's first batch."""
        scopes = [scope for resource in request.get("resourceSpans", ()) for scope in resource["scopeSpans"]]
        if sum(len(scope["spans"]) for scope in scopes) == 1:
            self._lone += [span for span in _spans([request]) if span.meaning.work == "model" and not span.parent_id]

    def repeated_by(self, requests: Iterable[Any]) -> set[str]:
        if not self._lone:
            return set()
        by_trace = {span.trace_id: span for span in self._lone}
        lone = LoneCalls(by_trace.__getitem__, ((span.start, span.trace_id) for span in self._lone))
        lone.claim(_spans(requests))
        for trace in lone.copies:
            self._lone.remove(by_trace[trace])
        return lone.copies


def _spans(requests: Iterable[Any]) -> list[Span]:
    return interpreted(span for request in requests for span in FORMAT.spans_in(request) or [])
