"""Builds a run's steps from messages, by the same rules for every format."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from moot.readers.calls import CallPairing, OpenCall
from moot.readers.checks import unpaired, unrecorded_handoff
from moot.readers.containers import Source
from moot.readers.content import LogMessage, without_thoughts
from moot.readers.values import Json, first, lookup, mapping, word
from moot.trace import Kind, Step, ToolCall, ToolResult, Trace

_PEOPLE = re.compile(r"(?:the[ _]?)?(?:user|human|customer)(?:[ _]?proxy)?(?:[ _]?agent)?", re.IGNORECASE)
_HANDOFF = re.compile(r"(?:transfer|handoff|delegate)(?:_back)?_to_(.+)")
_DELEGATE_KEYS = ("subagent_type", "agent_name", "coworker")
# How the code executors of AG2 and Magentic-One report, in what is otherwise an agent's message.
_CODE_RAN = re.compile(
    r"\s*(?:exitcode: (-?\d+)|The script ran[^\n]{0,80}exit code(?: was)?:? (-?\d+)"
    r"|There is no code from the last|No code blocks? (?:detected|found))"
)
_LOST = "Text that a model or a tool produced is in no step"


@dataclass
class Transcript:
    """One run, as a format's reader builds it up."""

    format: str
    id: str = ""
    """Tells it from the other runs of its file."""
    task: str = ""
    passed: bool | None = None
    label: Json = field(default_factory=dict)
    """The fields that say who was to blame. They never reach the trace."""
    naming_hint: str = "Give each message a `name`."
    """How to make the writer of this format record who spoke."""
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    found_agent_key: bool = False
    calls: CallPairing = field(default_factory=CallPairing)
    sign_of_merging: str = ""
    """Why one name seems to stand for several agents, if it does."""
    _names_agents: bool = False
    _unasked: set[int] = field(default_factory=set)
    """Results that need no call: a code executor's turn, or what came of commands that an agent wrote as text."""

    def add(self, message: LogMessage, agent: str = "", source_id: str = "") -> None:
        """A step for each tool result, and one for whatever else the message holds."""
        for result in message.results:
            self.add_result(result, source_id or message.id)
        if not (rest := replace(message, results=[])).is_empty or (message.error and not message.results):
            self.add_whole(rest, agent, source_id)

    def add_whole(self, message: LogMessage, agent: str = "", source_id: str = "") -> None:
        """Exactly one step, even for an empty message, so that step n of a list is its message n."""
        source_id = source_id or message.id
        if message.results and not message.calls:
            words = "\n".join(filter(None, [*(result.text for result in message.results), message.text]))
            results = tuple(map(self._paired, message.results))
            foremost = replace(max(results, key=lambda result: result.error), text=words)
            self._add_answer(foremost, source_id, results if len(results) > 1 else ())
        elif message.role != "system" and not message.calls and (ran := _CODE_RAN.match(message.text)):
            self._add_execution(message, int((ran[1] or ran[2] or "0")[:9]) != 0, source_id)
        else:
            self._add_speech(message, agent, source_id)

    def add_result(self, result: ToolResult, source_id: str, call: OpenCall | None = None) -> None:
        self._add_answer(self._paired(result, call), source_id)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def warn_of_lost_text(self, place: str) -> None:
        if not any(warning.startswith(_LOST) for warning in self.warnings):
            self.warn(f"{_LOST}, the first at {place}. Moot does not know its shape.")

    def keyed(self, record: Json, source: Source) -> str:
        """The agent, according to the field that the user named."""
        if not (key := source.agent_key):
            return ""
        loosely = (value for name, value in record.items() if folded(name) == folded(key))
        name = word(lookup(record, key) or next(loosely, None))
        self.found_agent_key |= bool(name)
        return name

    def address(self, index: int, agent: str) -> None:
        """Notes that a call turned out to reach another agent."""
        if agent and not self.steps[index].to:
            self.steps[index] = replace(self.steps[index], to=agent)

    def trace(self, name: str, agent_key: str | None) -> Trace:
        # A handoff's tool spells its target in snake case; here it gets the agent's own spelling.
        spellings = {folded(agent): agent for agent in {s.agent: 0 for s in self.steps if s.kind != "tool_result"}}
        steps = tuple(replace(s, to=spellings.get(folded(s.to), s.to)) if s.to else s for s in self.steps)
        if agent_key and not self.found_agent_key:
            self.warn(f"Nothing in the log has the field '{agent_key}' that --agent-key names.")
        if not self._names_agents and self.naming_hint:
            self.warn(f"The log names no agents, so roles stand in. {self.naming_hint} Or pass --agent-key FIELD.")
        elif self._names_agents and (sign := self.sign_of_merging or unrecorded_handoff(steps)):
            self.warn(f"Agents may not have been told apart: {sign}. {self.naming_hint} Or pass --agent-key FIELD.")
        if not any(step.text or step.reasoning for step in steps) and not any("no text" in w for w in self.warnings):
            self.warn("The log holds no text. Record each message's `content`.")
        for warning in unpaired(steps, self._unasked) if all("no text" not in w for w in self.warnings) else ():
            self.warn(warning)
        task = self.task or next((step.text for step in steps if step.kind == "user"), "")
        if not task and self.format == "messages":  # a group chat opens with its task, whoever posts it
            task = next((step.text for step in steps if step.kind != "system"), "")
        return Trace(name, steps, self.format, task, self.passed, tuple(self.warnings))

    def _add_speech(self, message: LogMessage, agent: str, source_id: str) -> None:
        name = message.name or (agent if message.role == "assistant" else "") or message.role
        kind: Kind = "tool_call" if message.calls else "message"
        if message.role == "system":
            kind = "system"
        elif not message.calls and _PEOPLE.fullmatch(name) and (message.role == "user" or not self.steps):
            kind = "user"
        elif name != message.role:
            self._names_agents = True
        if kind in ("message", "tool_call") and (spoken := without_thoughts(message.text))[0] != message.text:
            message = replace(message, text=spoken[0])
            message.think(spoken[1])
        words = [message.in_full, *(result.text for result in message.results)]
        self._append(
            name,
            kind,
            "\n".join(filter(None, words)),
            source_id,
            reasoning=message.reasoning,
            to=message.to or next(filter(None, map(addressee, message.calls)), None),
            tool=message.calls[0].name if message.calls else None,
            error=message.error,
            calls=tuple(self.calls.open(call, len(self.steps)) for call in message.calls),
            results=tuple(map(self._paired, message.results)),
        )

    def _add_execution(self, message: LogMessage, failed: bool, source_id: str) -> None:
        result = ToolResult(message.text, message.name or "code_executor", error=failed)
        if self.steps and (code := self.steps[-1]).kind == "message" and "```" in code.text:
            calls = (self.calls.open(ToolCall(result.tool, None), code.index),)  # the code stays in the speech
            self.steps[-1] = replace(code, kind="tool_call", tool=result.tool, calls=calls)
            result = self._paired(result, self.calls.waiting[-1])
        self._unasked.add(len(self.steps))
        self._add_answer(result, source_id)

    def _paired(self, result: ToolResult, call: OpenCall | None = None) -> ToolResult:
        """The result, with its call's tool and the id that the call has in the trace."""
        call = self.calls.close(result, call)
        if not (call or result.tool or result.call_id) and self.steps and self.steps[-1].kind == "message":
            self._unasked.add(len(self.steps))
        tool, call_id = (call.call.name, call.id) if call else (result.tool or "tool", None)
        return ToolResult(result.text, tool, call_id, result.error)

    def _add_answer(self, result: ToolResult, source_id: str, results: tuple[ToolResult, ...] = ()) -> None:
        details = {"tool": result.tool, "error": result.error, "call_id": result.call_id, "results": results}
        self._append(result.tool, "tool_result", result.text, source_id, **details)

    def _append(self, agent: str, kind: Kind, words: str, source_id: str, **details: Any) -> None:
        self.steps.append(Step(len(self.steps), agent, kind, words, source_id=source_id or None, **details))


def addressee(call: ToolCall) -> str:
    """The agent to which a call hands the work, if it does."""
    if not call.name.lower().startswith(("task", "agent", "transfer", "handoff", "delegate", "ask")):
        return ""
    handoff = _HANDOFF.fullmatch(call.name)
    named = word(first(mapping(call.arguments), *_DELEGATE_KEYS))
    return named or (handoff[1] if handoff and handoff[1] != "agent" else "")


def folded(name: str) -> str:
    """Equal for two spellings of one name."""
    return re.sub(r"[\s_-]+", "", name.casefold())
