"""A span in its place among the others."""

from dataclasses import dataclass, field

from moot.readers.content import LogMessage
from moot.readers.spans.span import Span, SpanKind


@dataclass(slots=True, eq=False)
class Node:
    span: Span
    parent: "Node | None" = None
    children: "list[Node]" = field(default_factory=list)
    agent: str = ""
    enclosing: "Node | None" = None
    """The nearest model, tool or agent span that encloses this one."""
    caller: "Node | None" = None
    """The nearest tool span that encloses this one."""
    reply: list[LogMessage] = field(default_factory=list)
    holds_model: bool = False
    last_work: "Node | None" = None
    """The last model or tool span to start within this one, leaving out those inside a tool."""
    is_copy: bool = False
    """Whether another span stands for the same call."""

    @property
    def work(self) -> SpanKind:
        return "" if self.is_copy else self.span.meaning.work
