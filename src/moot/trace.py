"""The one shape of a run, whether Moot played it or read it from a log."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["system", "user", "message", "tool_call", "tool_result", "move"]


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that one agent said or did."""

    index: int
    """Its place in the trace, from 0."""
    agent: str
    """Who acted. A tool result belongs to its tool; where a log names nobody, this is the role."""
    kind: Kind
    text: str
    """All that was said, with any tool call and its arguments, or the tool's result."""
    reasoning: str = ""
    """What the model thought first, where that was recorded."""
    to: str | None = None
    """The agent addressed or handed to, where the log says."""
    tool: str | None = None
    """The tool called, or the one that answered."""
    error: bool = False
    """Whether the source marks the step as failed."""
    source_id: str | None = None
    """How to find the step in the tool that wrote the log: a span id, a uuid or a line."""


@dataclass(frozen=True, slots=True)
class Trace:
    """A whole run. It never holds a label, so no method of blame can see one."""

    source: str
    """The file, with `#` and the run's own id where the file holds several."""
    steps: tuple[Step, ...]
    format: str
    task: str = ""
    """What the run was asked to do, where the log says."""
    passed: bool | None = None
    """The run's outcome, where the log records one."""
    warnings: tuple[str, ...] = ()
    """What the log lacks, and which setting would record it."""

    @property
    def agents(self) -> list[str]:
        """Everyone who acted, in order of first appearance."""
        return list(dict.fromkeys(step.agent for step in self.steps))
