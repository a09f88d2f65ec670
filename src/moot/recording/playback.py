"""Decides, for each request of a play, between the recorded reply, a changed one and the live model."""

import json
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from hashlib import sha256
from math import inf
from typing import Literal

from pydantic import BaseModel, ConfigDict

from moot.recording.exchange import CallReader, Exchange, ModelCall
from moot.recording.matching import Fit, Match, Matcher, Signature, difference, spelled_out
from moot.recording.pace import Pace
from moot.recording.protocols import Json
from moot.recording.protocols.base import assistant, tool_call
from moot.recording.protocols.chat import SYSTEM_ROLES
from moot.recording.recording import Recording
from moot.recording.varying import NewValues


class Change(BaseModel):
    """What a play does differently from its recording. Plays are stored under it."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["replay", "mended", "control", "fresh", "instructed"] = "replay"
    """At the step: another reply; the same reply; or a live one, without or with instructions."""
    step: int | None = None
    """The replies before it come from the recording, and those after it are live."""
    message: Json | None = None
    instructions: dict[str, str] = {}
    """By agent, a paragraph for its system prompt."""
    against: str = ""
    """For a control, a digest of the change that it is compared with. An older one may be of an older program."""

    def control(self) -> "Change":
        against = sha256(self.model_dump_json().encode()).hexdigest()[:16]
        return Change(kind="fresh" if self.kind == "instructed" else "control", step=self.step, against=against)


class Divergence(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Literal["ids", "changed", "new", "missing"]
    """Only clocks and ids differ; more differs; the recording lacks the request; or the play never made it."""
    step: int | None
    agent: str
    diff: list[str]


@dataclass
class Playback:
    recording: Recording
    change: Change
    folder: str
    """The play's own copy of the folder, if it has one."""
    paid: Iterable[Signature] = ()
    """Live exchanges of an attempt at this same play that was cut short."""
    divergences: list[Divergence] = field(default_factory=list)
    applied: bool = False
    """Whether the program reached the step."""
    paid_calls: int = 0

    def __post_init__(self) -> None:
        step = self.change.step
        self._last = inf if step is None else self.recording.reply_at(step).exchange.number
        self._recorded, self._paid = Matcher(self.recording.requests), Matcher(self.paid)
        last_served = self._last - (self.change.kind in ("fresh", "instructed"))
        self.pace = Pace(each.exchange for each in self.recording.requests if each.exchange.number <= last_served)
        self._reader, self._names = CallReader(), deepcopy(self.recording.transcript.names)
        self._calls: dict[int, ModelCall] = {}
        self._new_values, self._instructions = NewValues(), dict(self.change.instructions)
        self._unrecorded: list[set[str]] = []
        """The changed reply and each live one, with the message that it answers."""
        self._beside: set[int] = set()
        """The exchanges of workers that were recorded after the step, and may now come before it."""

    def answer(self, exchange: Exchange, masked: bytes) -> None:
        """Fill in the answer, or make the request ready to go live. `masked` is the request as it is stored."""
        if call := self._reader.read(exchange):
            self._calls[exchange.number] = call
        comparable = exchange if masked == exchange.request else Exchange(0, "", exchange.method, exchange.path, masked)
        request = Signature(comparable, call if comparable is exchange else self._reader.read(comparable), self.folder)
        if self._answer_as_recorded(exchange, request):
            return
        if not self.applied:
            self._note_new(request)
        if self.change.kind == "replay":
            error = {"type": "moot", "message": "The recording has no reply to this request."}
            exchange.source, exchange.status, exchange.whole = "changed", 400, True
            exchange.headers, exchange.response = (
                {"Content-Type": "application/json"},
                json.dumps({"error": error}).encode(),
            )
        elif call:
            self._send_live(exchange, call, request)

    def note_answered(self, exchange: Exchange) -> None:
        if call := self._calls.pop(exchange.number, None):
            self._reader.read_reply(call)
            # Before the step, what follows a call that the program has since gained may yet be the step.
            if call.reply and exchange.source != "recorded" and (self.applied or exchange.number in self._beside):
                # Workers may share a turn. Until the step is reached, it must not be lost to such a likeness.
                asked = (
                    call.messages[-1:] if self.applied else [m for m in call.messages if m["role"] not in SYSTEM_ROLES]
                )
                self._unrecorded.append(set(map(spelled_out, [*asked, call.reply])))

    def note_ended(self) -> None:
        for missing in (each for each in self._recorded.unused if each.exchange.number <= self._last and each.call):
            if not self.applied:
                self._note("missing", missing, [])

    def _answer_as_recorded(self, exchange: Exchange, request: Signature) -> bool:
        if all(each.exchange.number > self._last for each in self._recorded.unused[:1]):
            return False
        # A request that follows from the change may resemble one that another worker has yet to make.
        said = set(map(spelled_out, request.call.messages if self._unrecorded and request.call else ()))
        follows = any(turn <= said for turn in self._unrecorded)
        # Later exchanges are matched too, so that their requests are not mistaken for earlier ones of other agents.
        match = self._recorded.take(request, self._loosest(request, follows), strictly_alike=self.applied)
        if not match or (number := match.recorded.exchange.number) > self._last:
            if match or follows:
                self._beside.add(exchange.number)
            exchange.original = match.recorded.exchange.number if match else None
            return False
        if match.fit != "same":
            self._note(match.fit, match.recorded, difference(match.recorded.text, request.text))
        exchange.original, at_the_step = number, number == self._last
        self.applied |= at_the_step
        if at_the_step and self.change.kind in ("fresh", "instructed"):
            agent = self.recording.trace.steps[self.change.step or 0].agent
            if request.call and agent in self._instructions:  # Its prompt may have changed past recognition.
                self._instructions[self._names.of(request.call)] = self._instructions[agent]
            return False
        self._serve(exchange, request, match, self.change.message if at_the_step else None)
        return True

    def _loosest(self, request: Signature, follows: bool) -> Fit:
        """Two requests for an embedding are mostly alike, whatever their texts."""
        return "same" if follows else "ids" if self.applied and not request.call else "changed"

    def _send_live(self, exchange: Exchange, call: ModelCall, request: Signature) -> None:
        body = call.body
        if self._instructions and (text := self._instructions.get(self._names.of(call))):
            body = call.protocol.with_instruction(body, text)
        if body != json.loads(exchange.request):
            exchange.request = json.dumps(body).encode()
            request = Signature(exchange, CallReader().read(exchange), self.folder)
        if self._paid.unused and (match := self._paid.take(request, "ids")):
            self.paid_calls += 1
            self._serve(exchange, request, match, None)

    def _serve(self, exchange: Exchange, request: Signature, match: Match, message: Json | None) -> None:
        then, call = match.recorded.exchange, match.recorded.call
        exchange.status, exchange.headers, exchange.whole = then.status, then.headers, then.whole
        exchange.source, exchange.response = "changed" if message else "recorded", then.response
        if match.fit != "same":
            self._new_values.learn(match.recorded.text, request.text)
        if call and call.response and call.reply:
            reply = self._brought_up_to_date(message or call.reply, match.recorded.folder, self._new_values)
            if message or reply != self._brought_up_to_date(call.reply, "", NewValues()):
                exchange.response = call.protocol.encode(
                    call.protocol.with_message(call.response, reply), then.response
                )

    def _brought_up_to_date(self, message: Json, folder: str, values: NewValues) -> Json:
        """A reply that quotes an id or a path of the recorded run gets this run's, as the model would have given."""

        def updated(text: str) -> str:
            text = values.put_in(text)
            return text.replace(folder, self.folder) if folder and self.folder else text

        functions = ((call["id"], call.get("function", {})) for call in message.get("tool_calls", ()))
        calls = [tool_call(id_, f.get("name", ""), updated(f.get("arguments") or "{}")) for id_, f in functions]
        return assistant(updated(message["content"] or ""), calls)

    def _note_new(self, request: Signature) -> None:
        if self.change.kind == "replay":
            same_agent = (each for each in reversed(self.recording.requests) if each.kind == request.kind)
            nearest = next((each.text for each in same_agent if each.is_same_agent(request)), "")
            agent = self._names.of(request.call) if request.call else request.exchange.path
            self.divergences.append(
                Divergence(kind="new", step=None, agent=agent, diff=difference(nearest, request.text))
            )

    def _note(self, kind: Literal["ids", "changed", "missing"], recorded: Signature, diff: list[str]) -> None:
        agent = self._names.of(recorded.call) if recorded.call else recorded.exchange.path
        self.divergences.append(
            Divergence(kind=kind, step=self.recording.step_of(recorded.exchange), agent=agent, diff=diff)
        )
