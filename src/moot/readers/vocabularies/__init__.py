"""What a span's attributes mean. Each vocabulary fills what the ones before it left blank, so a file may mix them."""

import re

from moot.readers.spans.span import Span, fill_blanks
from moot.readers.values import text
from moot.readers.vocabularies import genai, langgraph, openinference, openllmetry, vercel

_VOCABULARIES = (genai.meaning, openinference.meaning, openllmetry.meaning, vercel.meaning, langgraph.meaning)
# LangGraph hands over and pauses by raising these, and Python closes a stream so. They are known by name or by message.
_CONTROL_FLOW = re.compile(
    r"(?:[\w.]+\.)?(?:ParentCommand|GraphInterrupt|NodeInterrupt|GeneratorExit)\b|Command\(graph=|[(\[]Interrupt\("
)


def interpret(span: Span) -> None:
    span.events.sort(key=lambda event: event.time)
    if span.events and not span.start:  # log records whose span is in another file
        span.start = span.events[0].time
    for vocabulary in _VOCABULARIES:
        if meaning := vocabulary(span):
            fill_blanks(span.meaning, meaning)
    if span.meaning.work == "tool" and span.name.startswith("handoff to "):
        span.meaning.work, span.meaning.tool = "handoff", span.name.replace("handoff to ", "transfer_to_", 1)
    span.error = _failure(span)


def _failure(span: Span) -> str:
    raised = next((event.attributes for event in reversed(span.events) if event.name == "exception"), {})
    signs = (
        span.error,
        raised.get("exception.message"),
        raised.get("exception.type"),
        span.attributes.get("error.type"),
    )
    reasons = [text(sign) for sign in signs if sign and sign != "error"]
    is_handled = span.is_ok and span.meaning.work not in ("model", "tool")
    if is_handled or any(map(_CONTROL_FLOW.match, reasons)):
        return ""
    return reasons[0] if reasons else span.error
