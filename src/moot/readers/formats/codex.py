"""Codex's rollouts. The conversation is in the `response_item` lines, which `event_msg` lines echo."""

import re
from collections.abc import Iterator
from dataclasses import replace

from moot.readers.containers import RawRecord, Source
from moot.readers.content import LogMessage
from moot.readers.messages import message_of
from moot.readers.transcript import Transcript
from moot.readers.values import Json, decoded, dig, mapping, text, word
from moot.trace import ToolResult

_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
# Codex sends these in the user's role.
_CONTEXT = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)


class Rollouts:
    def __init__(self, source: Source) -> None:
        self._runs: dict[str, Transcript] = {}
        self._session = ""
        self._thought = LogMessage("assistant")

    def take(self, record: RawRecord) -> bool:
        kind, payload = record.value.get("type"), record.value.get("payload")
        if not isinstance(payload, dict) or not (kind in _TYPES or (self._runs and "timestamp" in record.value)):
            return False
        if kind == "session_meta":
            self._session = word(payload.get("id"))
        if self._session not in self._runs:
            self._runs[self._session] = Transcript("codex", self._session, naming_hint="")
        run = self._runs[self._session]
        if kind == "response_item":
            self._add_item(run, payload, record.place)
        elif kind == "event_msg" and payload.get("type") == "error":
            run.add(LogMessage("assistant", text=text(payload.get("message")), error=True), source_id=record.place)
        return True

    def _add_item(self, run: Transcript, item: Json, place: str) -> None:
        if not (message := message_of(item)):
            return
        if item.get("type") == "reasoning":  # it belongs to the reply that follows
            self._thought.extend(message)
            return
        if message.role == "assistant":
            message.think(self._thought.reasoning)
            self._thought = LogMessage("assistant")
        elif message.text.lstrip().startswith(_CONTEXT):
            message.role = "system"
        run.add(replace(message, results=list(map(_with_exit_code, message.results))), source_id=place)

    def runs(self) -> Iterator[Transcript]:
        yield from self._runs.values()


def _with_exit_code(result: ToolResult) -> ToolResult:
    wrapped = mapping(decoded(result.text))
    if (code := dig(wrapped, "metadata", "exit_code")) is not None:
        return replace(result, text=text(wrapped.get("output")), error=code != 0)
    stated = _EXIT_CODE.search(result.text.partition("Output:")[0])
    return replace(result, error=stated is not None and stated[1] != "0")
