"""Tool calls: pairing them with their results, and reading those that a table or a hand-built trace has as text."""

import re
from collections import deque
from dataclasses import dataclass, replace

from moot.readers.content import tool_call
from moot.trace import ToolCall, ToolResult, Trace

_MOST_OPEN = 200
_WRITTEN = re.compile(r"^([\w.-]+)\((\{.*\}|)\)$", re.MULTILINE)


@dataclass(slots=True, eq=False)
class OpenCall:
    call: ToolCall
    """As the log has it, where its id may be missing or used before."""
    id: str
    step: int
    batch: int
    """The same for calls that were made with no result between them."""


class CallPairing:
    def __init__(self) -> None:
        self.waiting: deque[OpenCall] = deque(maxlen=_MOST_OPEN)
        self._ids: set[str] = set()
        self._by_log_id: dict[str | None, OpenCall] = {}
        self._batch = 0

    def open(self, call: ToolCall, step: int) -> ToolCall:
        """The call, with an id that is unique in the run."""
        unique = call.id or f"call-{len(self._ids)}"
        while unique in self._ids:
            unique += f"-{len(self._ids)}"
        self._ids.add(unique)
        self.waiting.append(OpenCall(call, unique, step, self._batch))
        self._by_log_id[call.id] = self.waiting[-1]
        return replace(call, id=unique)

    def find(self, result: ToolResult) -> OpenCall | None:
        """By id, else by tool. Of several, the first of the latest batch: an older call may never be answered."""
        by_id = [each for each in self.waiting if result.call_id and each.call.id == result.call_id]
        by_tool = (c for c in self.waiting if not (c.call.id and result.call_id) and result.tool in ("", c.call.name))
        return max(by_id or by_tool, key=lambda each: each.batch, default=None)

    def close(self, result: ToolResult, answered: OpenCall | None = None) -> OpenCall | None:
        """The result's call, which may not be waiting: a background task gives a second result later."""
        self._batch += 1
        if answered := answered or self.find(result):
            self.waiting.remove(answered)
        return answered or (self._by_log_id.get(result.call_id) if result.call_id else None)


def written_calls(tool: str, text: str) -> tuple[str, list[ToolCall]]:
    """The words and the calls of a text that ends in `tool(arguments)`. Any other text is the arguments."""
    speech, opening, rest = text.partition(f"{tool}(")
    if not (tool and opening and rest.endswith(")")):
        return "", [tool_call(tool, text)]
    calls = [tool_call(name, given or None) for name, given in _WRITTEN.findall(opening + rest)]
    return speech.strip(), calls if "\n".join(map(str, calls)) == opening + rest else [tool_call(tool, rest[:-1])]


def with_calls(trace: Trace) -> Trace:
    """Gives calls and ids to a trace that was built by hand with only `text` and `tool`."""
    if all(step.calls[0].id if step.calls else step.kind != "tool_call" for step in trace.steps):
        return trace
    pairing, steps = CallPairing(), []
    for step in trace.steps:
        if step.kind == "tool_call":
            calls = step.calls or written_calls(step.tool or "", step.text)[1]
            step = replace(step, calls=tuple(pairing.open(call, step.index) for call in calls))
        elif step.kind == "tool_result" and (answered := pairing.close(ToolResult("", step.tool or "", step.call_id))):
            step = replace(step, call_id=answered.id)
        steps.append(step)
    return replace(trace, steps=tuple(steps))
