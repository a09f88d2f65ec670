"""What a span's attributes mean. Each vocabulary fills what the ones before it left blank, so a file may mix them."""

from moot.readers.spans.span import Span, fill_blanks
from moot.readers.values import first, text
from moot.readers.vocabularies import genai, langgraph, openinference, openllmetry

_VOCABULARIES = (genai.meaning, openinference.meaning, openllmetry.meaning, langgraph.meaning)


def interpret(span: Span) -> None:
    span.events.sort(key=lambda event: event.time)
    if span.events and not span.start:  # log records whose span is in another file
        span.start = span.events[0].time
    for vocabulary in _VOCABULARIES:
        if meaning := vocabulary(span):
            fill_blanks(span.meaning, meaning)
    if span.meaning.work == "tool" and span.name.startswith("handoff to "):
        span.meaning.work, span.meaning.tool = "handoff", span.name.replace("handoff to ", "transfer_to_", 1)
    raised = [event.attributes for event in span.events if event.name == "exception"]
    if span.error in ("", "error"):
        reason = first(raised[-1], "exception.message", "exception.type") if raised else None
        span.error = text(reason or span.attributes.get("error.type")) or span.error
