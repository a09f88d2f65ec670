"""Inspect's logs, as `.eval` archives or as JSON. Each sample and epoch is a run, read from its events."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from moot.readers.containers import RawRecord, Source
from moot.readers.outcomes import as_outcome
from moot.readers.spans.payloads import messages_in
from moot.readers.spans.runs import SpanFormat, interpreted, run_of
from moot.readers.spans.span import Meaning, Span
from moot.readers.transcript import Transcript
from moot.readers.values import Json, dig, first, mapping, mappings, sequence, text, whole, word

_FORMAT = SpanFormat(
    "inspect",
    lambda _: None,
    text_hint="Run the evaluation without --no-log-samples.",
    naming_hint="Inspect names agents from 0.3.94, where they are made with @agent or react(name=...).",
)


def read(record: RawRecord, source: Source) -> Iterator[Transcript] | None:
    log = record.value
    if "eval" in log and ("samples" in log or "plan" in log):
        return (_run(sample, source) for sample in mappings(log.get("samples")))
    return (
        iter([_run(log, source)]) if log.keys() >= {"epoch", "target"} and log.keys() & {"events", "messages"} else None
    )


def _run(sample: Json, source: Source) -> Transcript:
    attachments = mapping(sample.get("attachments"))
    pool = _resolved(sequence(dig(sample, "events_data", "messages") or sample.get("message_pool")), attachments)
    spans = interpreted(_Events(pool, attachments).spans(mappings(sample.get("events")), ""))
    run = run_of(spans, _FORMAT, source.agent_key)
    if not run.steps:
        run = Transcript(_FORMAT.name, naming_hint=_FORMAT.naming_hint)
        for message in messages_in(_resolved(sequence(sample.get("messages")), attachments), "user"):
            run.add(message)
    run.id = f"{word(sample.get('id'))}_epoch_{word(sample.get('epoch'))}"
    run.passed = _outcome(sample)
    if stopped := dig(sample, "error", "message"):
        run.warn(f"The sample stopped with an error: {text(stopped)[:300]}")
    if limit := word(dig(sample, "limit", "type")):
        run.warn(f"The sample reached its {limit} limit.")
    return run


def _outcome(sample: Json) -> bool | None:
    """The first scorer's, which is also Inspect's headline."""
    scores = mappings([*mapping(sample.get("scores")).values(), sample.get("score")])
    if not scores:
        return False if sample.get("error") else None
    value = scores[0].get("value")
    return as_outcome(next(iter(value.values()), None) if isinstance(value, dict) else value)


class _Events:
    """Recasts events as spans. Their order is their time."""

    def __init__(self, pool: list[Any], attachments: Json) -> None:
        self._pool, self._attachments = pool, attachments
        self._clock = count(1)
        self._begun: dict[str, Span] = {}
        self._scoring: set[str] = set()

    def spans(self, events: list[Json], parent: str) -> Iterator[Span]:
        tool_span = None
        for event in events:
            kind, now = event.get("event"), next(self._clock)
            within = word(event.get("parent_id" if kind == "span_begin" else "span_id")) or parent
            own_id = word(event.get("id" if kind in ("span_begin", "span_end") else "uuid")) or f"event {now - 1}"
            if kind == "step" and event.get("type") == "scorer":  # before spans, scoring was the rest of the events
                return
            if within in self._scoring or event.get("type") in ("scorer", "scorers"):
                self._scoring.add(own_id)
            elif kind == "span_begin":
                yield (span := self._begin(event, Span("", own_id, within, word(event.get("name")), now)))
                tool_span = span if event.get("type") == "tool" else None
            elif kind == "span_end" and own_id in self._begun:
                self._begun[own_id].end = now
            elif kind == "tool" and tool_span:  # the span around the event lasts as long as the tool ran
                self._as_tool(event, tool_span)
                tool_span = None
            elif kind in ("model", "tool", "subtask"):
                yield from self._leaf(event, Span("", own_id, within, start=now))

    def _begin(self, event: Json, span: Span) -> Span:
        span.attributes = {"metadata": event.get("metadata"), word(event.get("type")): span.name}
        if event.get("type") == "agent":
            span.meaning = Meaning("agent", agent=span.name)
        self._begun[span.id] = span
        return span

    def _leaf(self, event: Json, span: Span) -> Iterator[Span]:
        span.attributes = {key: event.get(key) for key in ("metadata", "model", "role")}
        if event["event"] == "model":
            self._as_model(event, span)
        elif event["event"] == "tool":
            self._as_tool(event, span)
        yield span
        if nested := mappings(event.get("events")):
            holder = Span(
                "", f"in {span.id}", span.id, start=span.start, meaning=Meaning(agent=word(event.get("agent")))
            )
            yield holder
            yield from self.spans(nested, holder.id)
        span.end = next(self._clock)

    def _as_model(self, event: Json, span: Span) -> None:
        ranges = [sequence(pair) for pair in sequence(event.get("input_refs"))]
        pooled = [m for pair in ranges if len(pair) == 2 for m in self._pool[whole(pair[0]) : whole(pair[1])]]
        asked = pooled or _resolved(event.get("input"), self._attachments)
        choices = _resolved(sequence(dig(event, "output", "choices"))[:1], self._attachments)
        span.meaning = Meaning("model", input=asked, output=choices)
        span.error = text(event.get("error") or dig(event, "output", "error"))

    def _as_tool(self, event: Json, span: Span) -> None:
        arguments, result = _resolved([event.get("arguments"), event.get("result")], self._attachments)
        span.meaning = Meaning(
            "tool", "", word(event.get("function")), word(event.get("id")), input=arguments, output=result
        )
        span.error = text(first(mapping(event.get("error")), "message", "type"))
        if event.get("agent") and not span.error:  # a handoff, whose result the next model call shows
            span.meaning.work = "handoff"


def _resolved(value: Any, attachments: Json) -> Any:
    if isinstance(value, str) and value.startswith(("attachment://", "tc://")):
        return attachments.get(value.partition("://")[2], value)
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    return {key: _resolved(item, attachments) for key, item in value.items()} if isinstance(value, dict) else value
