"""The one shape of a run, whether Moot played it or read it from a log."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["system", "user", "message", "tool_call", "tool_result", "move"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """An agent's request to run a tool."""

    name: str
    arguments: Any = field(hash=False)
    """The decoded JSON value, usually a dict, or the raw string where they are not JSON. None if not recorded."""
    id: str | None = None
    """Unique in its run. A reader makes one where the log has none, or repeats one."""

    def __str__(self) -> str:
        """The call as `Step.text` spells it. Weights and stored verdicts hash that text, so this must not change."""
        given = self.arguments or ""
        return f"{self.name}({given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)})"


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool gave back."""

    text: str
    tool: str = ""
    call_id: str | None = None
    error: bool = False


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
    """The first tool called, or the one that answered."""
    error: bool = False
    """Whether the source marks the step as failed."""
    source_id: str | None = None
    """How to find the step in the tool that wrote the log: a span id, a uuid or a line."""
    calls: tuple[ToolCall, ...] = ()
    """Every tool call that the step makes, in order."""
    call_id: str | None = None
    """On a result, the id of its call. Of several results in one message: the first that failed, else the first."""
    results: tuple[ToolResult, ...] = ()
    """Each result, where the step holds several, or holds them beside its calls. A lone result is the step itself."""

    @property
    def call_ids(self) -> list[str]:
        """The ids of all the calls that the step answers."""
        return list(filter(None, [result.call_id for result in self.results] or [self.call_id]))

    @property
    def speech(self) -> str:
        """The text without the calls that it spells out."""
        if not self.calls:
            return self.text
        before, _, after = self.text.rpartition("\n".join(map(str, self.calls)))
        return before.removesuffix("\n") + after if before else after.removeprefix("\n")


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

    def answered_calls(self) -> dict[int, tuple[Step, ToolCall]]:
        """By the index of each result: the step that made its call, and that call. They are paired by id alone."""
        made: dict[str | None, tuple[Step, ToolCall]] = {}
        answered = {}
        for step in self.steps:
            if step.call_id in made:
                answered[step.index] = made[step.call_id]
            made |= {call.id: (step, call) for call in step.calls if call.id}
        return answered
