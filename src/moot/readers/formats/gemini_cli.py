"""Gemini CLI's sessions: one JSON object, or a header and then a line for each version of each message."""

from collections.abc import Iterator
from dataclasses import replace

from moot.readers.containers import RawRecord, Source
from moot.readers.content import LogMessage, as_call
from moot.readers.transcript import Transcript
from moot.readers.values import Json, dig, mappings, text, word
from moot.trace import ToolResult

_TYPES = ("user", "gemini", "error", "info", "warning")


class Sessions:
    def __init__(self, source: Source) -> None:
        self._sessions: dict[str, dict[str, Json]] = {}
        self._messages: dict[str, Json] | None = None

    def take(self, record: RawRecord) -> bool:
        line = record.value
        if line.keys() >= {"sessionId", "projectHash"}:
            self._messages = self._sessions.setdefault(word(line["sessionId"]), {})
            found = mappings(line.get("messages"))
        elif self._messages is not None and (line.get("type") in _TYPES or "$set" in line):
            found = mappings(dig(line, "$set", "messages")) if "$set" in line else [line]
        else:
            return False
        for message in found:
            self._messages[word(message.get("id")) or f"message {len(self._messages)}"] = message
        return True

    def runs(self) -> Iterator[Transcript]:
        for session, messages in self._sessions.items():
            run = Transcript("gemini-cli", session, naming_hint="")
            for message_id, message in messages.items():
                _add(run, message, message_id)
            yield run


def _add(run: Transcript, record: Json, source_id: str) -> None:
    """A reply holds its calls together with their results."""
    kind, calls = record.get("type"), mappings(record.get("toolCalls"))
    if kind in ("info", "warning"):
        return
    message = LogMessage("user" if kind == "user" else "assistant", error=kind == "error").add(record.get("content"))
    for thought in mappings(record.get("thoughts")):
        message.think(": ".join(filter(None, (text(thought.get("subject")), text(thought.get("description"))))))
    for call in calls:
        message.call(as_call(call))
    waiting = [result for result in message.results if run.calls.find(result)]  # the others are told already
    run.add(replace(message, results=waiting), source_id=source_id)
    for call in calls:
        if call.get("result") is not None:
            given = LogMessage("tool").add(call["result"])
            words = "\n".join(filter(None, [*(result.text for result in given.results), given.text]))
            failed = call.get("status") in ("error", "cancelled")
            run.add_result(ToolResult(words, word(call.get("name")), word(call.get("id")), failed), source_id)
