"""A stored run of a program, or a play made from one."""

import json
from dataclasses import fields
from functools import cached_property
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from moot.errors import InputError, explain
from moot.recording.exchange import CallReader, Exchange, ModelCall
from moot.recording.matching import Signature
from moot.recording.program import Ending, Program
from moot.recording.transcript import Transcript
from moot.store.recordings import RecordingRow, Recordings, StoredExchange
from moot.trace import Trace

M = TypeVar("M", bound=BaseModel)
_ABOUT = [each.name for each in fields(Exchange) if each.name not in ("request", "response")]


def about(exchange: Exchange) -> str:
    """What is stored of an exchange beside its bodies."""
    return json.dumps({name: getattr(exchange, name) for name in _ABOUT})


def parsed(kind: type[M], stored: str | None) -> M:
    try:
        return kind.model_validate_json(stored or "")
    except ValidationError as error:
        raise InputError(f"The store is damaged: {explain(error)}") from None


class Recording:
    def __init__(self, store: Recordings, row: RecordingRow, parent: Self | None = None) -> None:
        self.store, self.row, self.id, self._parent = store, row, row.id, parent
        self.program = parsed(Program, row.program)
        self.ending = parsed(Ending, row.ending) if row.ending else None

    @property
    def source(self) -> str:
        return f"{self.store.database.path}#{self.id}"

    @cached_property
    def stored(self) -> dict[int, StoredExchange]:
        """By each exchange's number."""
        parent = self._parent or (self.row.parent and Recording(self.store, self.store.find(self.row.parent)))
        inherited = {each.id: each for each in parent.stored.values()} if parent else {}
        return {json.loads(each.about)["number"]: each for each in self.store.exchanges(self.id, inherited)}

    @cached_property
    def requests(self) -> list[Signature]:
        """The exchanges in order, each read as a model call. One given up on is left out if a retry stands in."""
        reader, folder = CallReader(), self.ending.folder if self.ending else ""
        exchanges = [
            Exchange(request=each.request, response=each.response, **json.loads(each.about))
            for _, each in sorted(self.stored.items())
        ]
        last = {each.request: each for each in exchanges}
        kept = (
            each for each in exchanges if not each.abandoned or last[each.request] is each or last[each.request].unheard
        )
        return [Signature(exchange, reader.read(exchange), folder) for exchange in kept]

    @property
    def calls(self) -> list[ModelCall]:
        return [each.call for each in self.requests if each.call]

    @cached_property
    def transcript(self) -> Transcript:
        return Transcript(self.calls, self.program.agents)

    @cached_property
    def trace(self) -> Trace:
        steps = tuple(self.transcript.steps)
        task = next((step.text for step in steps if step.kind == "user"), "")
        passed = self.ending.passed if self.ending else None
        return Trace(self.source, steps, "recording", task, passed, self._warnings())

    def note_failure(self, replayed: Ending, check: str | None) -> None:
        """A replay tells how the run fails by another check or, with none, what it printed to the user's terminal."""
        if self.ending and check != self.program.check:
            self.ending = replayed.model_copy(update={"folder": self.ending.folder, "seconds": self.ending.seconds})
        elif self.ending and not self.ending.output and not check:
            self.ending = self.ending.model_copy(update={"output": replayed.output})
            self.store.finish(self.id, self.ending.model_dump_json(), self.row.notes or "")

    def reply_at(self, step: int) -> ModelCall:
        if step not in (replies := self.transcript.replies):
            nearest = sorted(sorted(replies, key=lambda other: abs(other - step))[:2])
            raise InputError(
                f"Step {step} of episode {self.id} is no model's reply, and only a reply can be changed. "
                f"The nearest: {', '.join(map(str, nearest)) or 'none'}."
            )
        return replies[step]

    def step_of(self, exchange: Exchange) -> int | None:
        return next((step for step, call in self.transcript.replies.items() if call.exchange is exchange), None)

    def _warnings(self) -> tuple[str, ...]:
        warnings = [] if self.ending else ["The run was interrupted, so it has no outcome."]
        if unanswered := [call.exchange for call in self.calls if call.reply is None]:
            cause = f"HTTP {unanswered[0].status}" if unanswered[0].whole else "a broken connection"
            cause = "the program no longer waiting" if unanswered[0].unheard else cause
            warnings.append(f"{len(unanswered)} model call(s) got no reply, the first with {cause}.")
        if any(call.body.get("conversation") or call.body.get("previous_response_id") for call in self.calls):
            warnings.append("The provider keeps part of this conversation, so a changed reply may not reach the model.")
        if any(
            len(call.response.get("choices") or call.response.get("candidates") or ()) > 1
            for call in self.calls
            if call.response
        ):
            warnings.append("A call has several choices. Only the first is a step, and only it can be changed.")
        return tuple(warnings)
