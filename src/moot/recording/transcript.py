"""Turns a run's model calls into steps. Each request repeats its conversation, and a message is a step only once."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from moot.recording.agents import HANDOFF, AgentNames
from moot.recording.exchange import ModelCall
from moot.recording.matching import spelled_out
from moot.recording.protocols import Json
from moot.recording.protocols.base import calls_of, text_of
from moot.recording.protocols.chat import SYSTEM_ROLES
from moot.recording.varying import without_varying
from moot.trace import Kind, Step, ToolCall

_ASKS_AN_AGENT = re.compile(r"(?:ask|call|consult|run)_(\w+)|(\w+)_(?:agent|expert|assistant)")


class Transcript:
    def __init__(self, calls: Sequence[ModelCall], given_names: Mapping[str, str]) -> None:
        self.steps: list[Step] = []
        self.replies: dict[int, ModelCall] = {}
        """The call behind each step that is a model's reply."""
        self.names = AgentNames(given_names)
        self._seen: Counter[tuple[str, str]] = Counter()
        self._said: set[str] = set()
        self._open: list[tuple[str, ToolCall]] = []
        """Calls that have no result yet, each with its tool and arguments as text."""
        self._ids: set[str] = set()
        self._signed = _signed(calls)
        self._last: Step | None = None
        for call in calls:
            self._add_call(call)

    def _add_call(self, call: ModelCall) -> None:
        agent = self._agent(call)
        if (last := self._last) and last.agent != agent and any(HANDOFF.fullmatch(each.name) for each in last.calls):
            self.steps[last.index] = replace(last, to=agent)
        counts: Counter[tuple[str, str]] = Counter()
        for message, made, is_latest in _with_calls(call.messages):
            text = spelled_out(message)
            key = (message["role"], without_varying(text) if message["role"] in SYSTEM_ROLES else f"{made[1]}{text}")
            counts[key] += 1
            is_new = counts[key] > self._seen[key]
            if message["role"] == "tool":
                self._add_result(message, *made, is_new=is_new, is_latest=is_latest, source=call)
            elif is_new and text and text not in self._said:
                self._add_input(message, agent, call)
        self._seen |= counts
        if call.reply is not None:
            self._last = self._add_said(call.reply, agent, call)
            self.replies[self._last.index] = call
            self._said.add(spelled_out(call.reply))

    def _agent(self, call: ModelCall) -> str:
        waiting = [each.name for each in self._last.calls] if self._last else []
        handed = [found[1] for name in waiting if (found := HANDOFF.fullmatch(name))]
        asked = [found[1] or found[2] for name in waiting if (found := _ASKS_AN_AGENT.fullmatch(name))]
        signed = self._signed.get(spelled_out(call.reply or {}), "")
        return self.names.of(call, signed or "".join(handed[:1] * (len(handed) == 1)), "".join(asked[:1]))

    def _add_input(self, message: Json, agent: str, source: ModelCall) -> None:
        """A message that the program put in: a prompt, a user's turn, or words that it gave an agent."""
        role, text = message["role"], text_of(message.get("content"))
        if role == "user" and (sender := self._sender_of(text)):
            self.steps[sender.index] = replace(sender, to=agent)
        elif role != "assistant":
            kind: Kind = "system" if role in SYSTEM_ROLES else "user"
            self._add(str(message.get("name") or kind), kind, text, source, to=agent)
        elif (last := self._last) and last.text and text.startswith(last.text) and not message.get("tool_calls"):
            # Where tools are called in plain text, the result is written on to the end of the reply.
            self._add("tool", "tool_result", text.removeprefix(last.text).strip(), source)
        elif not any(
            spelled_out({"tool_calls": [call]}) in dict(self._open) for call in message.get("tool_calls") or ()
        ):
            self._add_said(message, str(message.get("name") or agent), source)

    def _sender_of(self, brief: str) -> Step | None:
        """The step whose unanswered call holds this very text: an agent, and no user, wrote it."""
        for _, call in reversed(self._open):
            if isinstance(call.arguments, dict) and brief in call.arguments.values():
                return next(step for step in reversed(self.steps) if call in step.calls)
        return None

    def _add_said(self, message: Json, agent: str, source: ModelCall) -> Step:
        calls: list[ToolCall] = []
        for made, (id_, name, arguments) in zip(message.get("tool_calls") or (), calls_of(message), strict=True):
            unique = id_ if id_ and id_ not in self._ids else f"call-{len(self.steps)}-{len(calls)}"
            self._ids.add(unique)
            calls.append(ToolCall(name, arguments, unique))
            self._open.append((spelled_out({"tool_calls": [made]}), calls[-1]))
        text = "\n".join(filter(None, (text_of(message.get("content")), *map(str, calls))))
        fields = {"reasoning": message.get("reasoning", ""), "tool": calls[0].name if calls else None}
        return self._add(agent, "tool_call" if calls else "message", text, source, calls=tuple(calls), **fields)

    def _add_result(
        self, message: Json, tool: str, made: str, *, is_new: bool, is_latest: bool, source: ModelCall
    ) -> None:
        """Frameworks make their own ids, so a result finds its call by tool and arguments, and by id among equals."""
        waiting = [entry for entry in self._open if entry[0] == made]
        entry = next((each for each in waiting if each[1].id == message.get("tool_call_id")), next(iter(waiting), None))
        if is_new or (entry and is_latest):
            if entry:
                self._open.remove(entry)
            about = {"tool": tool or None, "call_id": entry and entry[1].id, "error": bool(message.get("is_error"))}
            self._add(tool or "tool", "tool_result", text_of(message.get("content")), source, **about)

    def _add(self, agent: str, kind: Kind, text: str, source: ModelCall, **fields: Any) -> Step:
        self.steps.append(
            Step(len(self.steps), agent, kind, text, source_id=f"call {source.exchange.number}", **fields)
        )
        return self.steps[-1]


def _with_calls(messages: Sequence[Json]) -> Iterator[tuple[Json, tuple[str, str], bool]]:
    """Each message, with the tool and the call that it answers if any, and whether it follows the last reply."""
    last_reply = max((at for at, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
    waiting: list[tuple[str | None, str, str]] = []
    for at, message in enumerate(messages):
        made = ("", "")
        if message["role"] == "tool":
            fitting = [each for each in waiting if each[0] == message.get("tool_call_id")]
            fitting = [each for each in fitting if each[1] == message.get("name")] or fitting
            if fitting:
                waiting.remove(fitting[0])
            made = fitting[0][1:] if fitting else (message.get("name") or "", "")
        for call, (id_, name, _) in zip(message.get("tool_calls") or (), calls_of(message), strict=True):
            waiting.append((id_, name, spelled_out({"tool_calls": [call]})))
        yield message, made, at > last_reply


def _signed(calls: Sequence[ModelCall]) -> dict[str, str]:
    """The names under which the program passes replies on, by their text, where a text has only one."""
    names: dict[str, set[str]] = {}
    for message in (message for call in calls for message in call.messages if message.get("name")):
        if message["role"] in ("assistant", "user") and message["name"] not in ("assistant", "user"):
            names.setdefault(spelled_out(message), set()).add(str(message["name"]))
    return {text: each.pop() for text, each in names.items() if text and len(each) == 1}
