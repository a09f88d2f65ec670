"""Who proposes another reply for a step: a model, or the user's own function."""

import asyncio
import inspect
import json
import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pydantic import Field

from moot import plugins
from moot.engine import Record
from moot.errors import InputError, MootError
from moot.masking import mask_secrets, masked
from moot.models import Call, Models, PromptTooLong, Request, TypedAnswer, ask_typed
from moot.recording.exchange import ModelCall
from moot.recording.matching import spelled_out
from moot.recording.proof import Mend
from moot.recording.protocols.base import calls_of
from moot.recording.recording import Recording
from moot.recording.replies import as_reply, changed_lines, is_same
from moot.safety import clip, well_formed
from moot.study.config.plan import digest

_RULES = Path(__file__).with_name("mender.txt")
_VALUE = re.compile(r"[\w-]*\d[\w.-]*\w")
_ROOMS = (300_000, 75_000, 18_000)
"""Characters for the conversation. Each is tried if the one before was too long for the model."""


class NoAnswer(MootError):
    """The mender said nothing usable about a step."""


class Mender(Protocol):
    name: str
    calls: int

    async def mend(self, recording: Recording, step: int) -> Mend | None:
        """None where the reply is to stay as it is."""


def mend_from(recording: Recording, step: int, given: Any, **about: Any) -> Mend | None:
    """None where nothing is changed. A `ValueError` says why `given` is no reply."""
    recorded = recording.reply_at(step).reply or {}
    if is_same(recorded, message := as_reply(given, recorded)):
        return None
    agent, diff = recording.trace.steps[step].agent, changed_lines(recorded, message)
    return Mend(step=step, agent=agent, message=message, diff=diff, **about)


class _Reply(dict[str, Any]):
    """A message that can also be read as the completion that held it."""

    def __missing__(self, key: str) -> Any:
        if key != "choices":
            raise KeyError(key)
        return [{"index": 0, "message": self}]


class PythonMender:
    """Calls `function(request, reply)`, which returns a message or None."""

    def __init__(self, given: str | Callable[..., Any]) -> None:
        if isinstance(given, str) and not given.startswith(plugins.PREFIX):
            raise InputError(f"--mender {given}: write python:MODULE:NAME. For a model, use --model.")
        self._function = plugins.load(given) if isinstance(given, str) else given
        self.name = given if isinstance(given, str) else f"python:{getattr(given, '__name__', 'function')}"
        self.calls = 0
        self._one_at_a_time = asyncio.Lock()
        try:
            inspect.signature(self._function).bind("request", "reply")
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.name} must take (request, reply): {error}.") from None

    async def mend(self, recording: Recording, step: int) -> Mend | None:
        call = recording.reply_at(step)
        request = {"model": call.model, "messages": call.messages} | ({"tools": call.tools} if call.tools else {})
        async with self._one_at_a_time:
            self.calls += 1
            try:
                answer = await asyncio.to_thread(self._function, deepcopy(request), _Reply(deepcopy(call.reply or {})))
                answer = await answer if inspect.isawaitable(answer) else answer
            except (Exception, SystemExit) as error:
                raise InputError(f"{self.name} raised at step {step}:\n{plugins.own_traceback(error)}") from error
        try:
            return None if answer is None else mend_from(recording, step, answer)
        except ValueError as error:
            raise InputError(f"{self.name} returned no reply for step {step}: {error}, or None.") from None


class _MendedCall(Record):
    name: str
    arguments: str = Field(description="A JSON object, as text.")


class _Review(Record):
    reasoning: str = Field(description="What the agent was given, and whether its reply follows from that.")
    at_fault: bool
    fault: str = Field("", description="What the reply got wrong, in a sentence. Empty if it is not at fault.")
    text: str = Field("", description="The whole text of the mended reply. Empty if it has none, or is not at fault.")
    tool_calls: list[_MendedCall] = Field([], description="All the tool calls of the mended reply.")
    instruction: str = Field(
        "", description="A sentence for this agent's system prompt that would prevent such a fault on any task."
    )


@dataclass
class ModelMender:
    """It sees what the agent saw and how the run failed, and nothing that came later."""

    models: Models
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    calls: int = 0

    async def mend(self, recording: Recording, step: int) -> Mend | None:
        call, failure = recording.reply_at(step), recording.ending.account if recording.ending else ""
        answer = await self._ask(recording, step, failure)
        self.calls += len(answer.replies)
        if (review := answer.value) is None:
            raise NoAnswer(f"its reply was {answer.fault}: {answer.reason}")
        if not review.at_fault:
            return None
        given = {"content": review.text, "tool_calls": [each.model_dump() for each in review.tool_calls]}
        about = masked({"reason": review.fault, "instruction": review.instruction})
        return mend_from(
            recording, step, given, borrowed=_borrowed(spelled_out(as_reply(given, {})), call, failure), **about
        )

    async def _ask(self, recording: Recording, step: int, failure: str) -> TypedAnswer[_Review]:
        call = recording.reply_at(step)
        for room in _ROOMS:
            request = request_for(call, failure, self.settings, room)
            purpose = f"mender:{digest(self.name, request.messages(), dict(self.settings))}"
            about = Call(recording.id, step, purpose, seat="mender")
            try:
                return await ask_typed(self.models, self.name, request, about, lambda said: _objection(said, call))
            except PromptTooLong:
                continue
        raise NoAnswer("what the agent saw does not fit in its context")


def request_for(call: ModelCall, failure: str, settings: Mapping[str, Any], room: int = _ROOMS[0]) -> Request:
    texts = [spelled_out(message) for message in call.messages]
    longest = _longest_that_fits([len(text) for text in texts], room)
    tools = "\n".join(json.dumps(tool.get("function", tool), ensure_ascii=False) for tool in call.tools)
    seen = [f"The agent's tools:\n{_quoted(clip(tools, room // 4))}" if tools else "The agent had no tools."]
    for message, text in zip(call.messages, texts, strict=True):
        speaker = " ".join(filter(None, (message["role"], json.dumps(message["name"]) if message.get("name") else "")))
        seen.append(f"[{speaker[:100]}]\n{_quoted(clip(text, longest))}")
    now = f"The reply under review:\n{_quoted(spelled_out(call.reply or {}))}\n\n"
    now += f"How the run failed, in the end:\n{_quoted(failure)}"
    return Request.of(_RULES.read_text(encoding="utf-8").strip(), "\n\n".join(seen), now, _Review, settings)


def _longest_that_fits(lengths: list[int], room: int) -> int:
    """The length to cut the longest texts to, so that all fit."""
    for place, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - place)):
            return max(share, 60)
        room -= length
    return max(lengths, default=0)


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in well_formed(mask_secrets(text)).splitlines() or [""])


def _objection(review: _Review, call: ModelCall) -> str | None:
    if not review.at_fault:
        return None
    if not (review.text.strip() or review.tool_calls):
        return "a reply that is at fault needs a mended `text` or `tool_calls`"
    known = {*call.tool_names, *(name for _, name, _ in calls_of(call.reply or {}))}
    for each in review.tool_calls:
        if each.name not in known:
            return f"the agent has no tool '{each.name}'"
        if not isinstance(calls_of({"tool_calls": [{"function": each.model_dump()}]})[0][2], dict):
            return f"the arguments of {each.name} are not a JSON object"
    return None


def _borrowed(mended: str, call: ModelCall, failure: str) -> list[str]:
    seen = "\n".join(map(spelled_out, [*call.messages, call.reply or {}]))
    return sorted(value for value in set(_VALUE.findall(mended)) & set(_VALUE.findall(failure)) if value not in seen)
