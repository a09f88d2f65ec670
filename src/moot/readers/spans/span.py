"""A span as any container gives it, and what it means in any vocabulary."""

import math
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from moot.readers.values import Json, whole

SpanKind = Literal["", "model", "tool", "agent", "handoff", "chain", "ignored"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Event(NamedTuple):
    time: int
    name: str
    attributes: Json


@dataclass(slots=True)
class Meaning:
    work: SpanKind = ""
    agent: str = ""
    tool: str = ""
    call_id: str = ""
    handed_to: str = ""
    """The agent that takes over, on a span that marks a handoff without being a call."""
    instructions: Any = None
    input: Any = None
    """A model's messages or a tool's arguments, in whatever shape they were recorded."""
    output: Any = None
    is_graph_step: bool = False
    """Whether this is a stock node of a graph, so that the graph around it is the agent."""
    has_gaps: bool = False
    vocabulary: str = ""


@dataclass(slots=True)
class Span:
    trace_id: str
    id: str
    parent_id: str = ""
    name: str = ""
    start: int = 0
    """In nanoseconds, which a float would round."""
    end: int = 0
    attributes: Json = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    error: str = ""
    """Why it failed, if it did."""
    is_ok: bool = False
    """Whether its status says outright that it did not."""
    scope: str = ""
    """The instrumentation that recorded it."""
    session: str = ""
    passed: bool | None = None
    meaning: Meaning = field(default_factory=Meaning)

    def merge(self, other: "Span") -> None:
        """Takes in another record of the same span: a later patch, a log record or a copy."""
        self.attributes = other.attributes | self.attributes
        self.events += [event for event in other.events if event not in self.events]
        fill_blanks(self.meaning, other.meaning)
        fill_blanks(self, other)
        if self.passed is None:
            self.passed = other.passed


def fill_blanks(target: Span | Meaning, other: Span | Meaning) -> None:
    for name in _FIELDS[type(target)]:
        if not getattr(target, name) and (value := getattr(other, name)) not in (None, ""):
            setattr(target, name, value)


_FIELDS = {kind: [f.name for f in fields(kind) if f.name != "passed"] for kind in (Span, Meaning)}


def nanoseconds(value: object) -> int:
    """A time as ISO text (UTC unless it says otherwise), or as a count of any usual unit since 1970. Unknown is 0."""
    count = value if isinstance(value, float) and math.isfinite(value) else whole(value)
    if count is not None:
        return int(count * next((10**power for power in (9, 6, 3) if count < 10 ** (20 - power)), 1))
    try:
        moment = datetime.fromisoformat(str(value).strip().removesuffix(" UTC"))
    except ValueError:
        return 0
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1) * 1000
