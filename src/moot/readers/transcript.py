"""Builds a run's steps from messages, by the same rules for every format."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from moot.readers.containers import Source
from moot.readers.content import Call, Message, Result
from moot.readers.values import Json, decoded, first, lookup, mapping, word
from moot.trace import Kind, Step, Trace

_PEOPLE = re.compile(r"(?:the[ _]?)?(?:user|human|customer)(?:[ _]?proxy)?(?:[ _]?agent)?", re.IGNORECASE)
_HANDOFF = re.compile(r"(?:transfer|handoff|delegate)(?:_back)?_to_(.+)")
_DELEGATE_KEYS = ("subagent_type", "agent_name", "coworker")
# How the code executors of AG2 and Magentic-One report, in what is otherwise an agent's message.
_CODE_RAN = re.compile(
    r"\s*(?:exitcode: (-?\d+)|The script ran[^\n]{0,80}exit code(?: was)?:? (-?\d+)"
    r"|There is no code from the last|No code blocks? (?:detected|found))"
)


@dataclass
class Transcript:
    """One run, as a format's reader builds it up."""

    format: str
    id: str = ""
    """Tells it from the other runs of its file."""
    task: str = ""
    passed: bool | None = None
    label: Json = field(default_factory=dict)
    """The fields that give the answer away. They never reach the trace."""
    naming_hint: str = "Give each message a `name`."
    """How to make the writer of this format record who spoke."""
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    found_agent_key: bool = False
    _names_agents: bool = False
    _unanswered: list[Call] = field(default_factory=list)

    def add(self, message: Message, agent: str = "", source_id: str = "") -> None:
        """A step for each tool result, and one for whatever else the message holds."""
        for result in message.results:
            self.add_result(result, source_id or message.id)
        if not (rest := replace(message, results=[])).is_empty or (message.error and not message.results):
            self.add_whole(rest, agent, source_id)

    def add_whole(self, message: Message, agent: str = "", source_id: str = "") -> None:
        """Exactly one step, even for an empty message, so that step n of a list is its message n."""
        source_id = source_id or message.id
        if results := message.results if not message.calls else []:
            tools = [self._tool_of(result) for result in results]
            words = "\n".join(filter(None, [*(result.text for result in results), message.text]))
            self._append(tools[0], "tool_result", words, source_id, tool=tools[0], error=any(r.error for r in results))
        elif message.role != "system" and not message.calls and (ran := _CODE_RAN.match(message.text)):
            self._add_execution(message, int((ran[1] or ran[2] or "0")[:9]) != 0, source_id)
        else:
            self._add_speech(message, agent, source_id)

    def add_result(self, result: Result, source_id: str) -> None:
        self.add_whole(Message("tool", results=[result]), source_id=source_id)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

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
        if not any(step.text or step.reasoning for step in steps) and not any("no text" in w for w in self.warnings):
            self.warn("The log holds no text. Record each message's `content`.")
        task = self.task or next((step.text for step in steps if step.kind == "user"), "")
        if not task and self.format == "messages":  # a group chat opens with its task, whoever posts it
            task = next((step.text for step in steps if step.kind != "system"), "")
        return Trace(name, steps, self.format, task, self.passed, tuple(self.warnings))

    def _add_speech(self, message: Message, agent: str, source_id: str) -> None:
        name = message.name or (agent if message.role == "assistant" else "") or message.role
        kind: Kind = "tool_call" if message.calls else "message"
        if message.role == "system":
            kind = "system"
        elif not message.calls and _PEOPLE.fullmatch(name) and (message.role == "user" or not self.steps):
            kind = "user"
        elif name != message.role:
            self._names_agents = True
        self._unanswered = [*self._unanswered[-200:], *message.calls]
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
        )

    def _add_execution(self, message: Message, failed: bool, source_id: str) -> None:
        executor = message.name or "code_executor"
        if self.steps and (code := self.steps[-1]).kind == "message" and "```" in code.text:
            self.steps[-1] = replace(code, kind="tool_call", tool=executor)
        self._append(executor, "tool_result", message.text, source_id, tool=executor, error=failed)

    def _tool_of(self, result: Result) -> str:
        """A result often gives only its call's id, and sometimes nothing at all."""
        waiting = self._unanswered
        answered = next((call for call in reversed(waiting) if call.id and call.id == result.call_id), None)
        if answered is None:
            unmarked = (call for call in waiting if not (call.id and result.call_id))
            answered = next((call for call in unmarked if result.tool in ("", call.name)), None)
        if answered is None:
            return result.tool or "tool"
        waiting.remove(answered)
        return answered.name

    def _append(self, agent: str, kind: Kind, words: str, source_id: str, **details: Any) -> None:
        self.steps.append(Step(len(self.steps), agent, kind, words, source_id=source_id or None, **details))


def addressee(call: Call) -> str:
    """The agent to which a call hands the work, if it does."""
    if not call.name.lower().startswith(("task", "agent", "transfer", "handoff", "delegate", "ask")):
        return ""
    handoff = _HANDOFF.fullmatch(call.name)
    named = word(first(mapping(decoded(call.arguments)), *_DELEGATE_KEYS))
    return named or (handoff[1] if handoff and handoff[1] != "agent" else "")


def folded(name: str) -> str:
    """Equal for two spellings of one name."""
    return re.sub(r"[\s_-]+", "", name.casefold())
