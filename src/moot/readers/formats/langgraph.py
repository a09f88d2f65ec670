"""LangGraph's state, its history of states, and its streams of updates and values."""

import sys
from collections.abc import Iterator
from typing import Any

from moot.readers.containers import RawRecord, Source
from moot.readers.content import LogMessage
from moot.readers.formats.chat import HOLDERS, run_of_messages
from moot.readers.messages import message_of
from moot.readers.transcript import Transcript
from moot.readers.values import Json, dig, first, mapping, mappings, sequence, word
from moot.readers.vocabularies.langgraph import is_stock_node

_HINT = "Give each agent a name, as in create_agent(..., name=...)."
_MODES = ("updates", "values", "messages", "custom", "debug", "tasks", "checkpoints")
_LAST = sys.maxsize
"""Ends a position, so that (3, 7, _LAST) is a place just before (3, _LAST)."""


def stream_part(chunk: list[Any]) -> Json | None:
    """A stream's tuple, which leads with the subgraph's path, the mode or both, as the object that version 2 gives."""
    if len(chunk) not in (2, 3):
        return None
    *lead, data = chunk
    has_path = isinstance(lead[0], list) and all(isinstance(name, str) and ":" in name for name in lead[0])
    if lead[-1] in _MODES and len(lead) == 1 + has_path:
        return {"type": lead[-1], "ns": lead[0] if has_path else [], "data": data}
    if has_path and len(lead) == 1 and isinstance(data, dict):
        return {"type": "values" if "messages" in data else "updates", "ns": lead[0], "data": data}
    return None


class Threads:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._states: dict[str, tuple[tuple[str, int], list[RawRecord]]] = {}
        self._stream = _Stream()

    def take(self, record: RawRecord) -> bool:
        return self._take_state(record) or self._take_part(record) or self._take_update(record)

    def _take_state(self, record: RawRecord) -> bool:
        """Each state holds all before it, so only a thread's newest is kept."""
        state = record.value
        values = first(state, "values", "channel_values")
        if "messages" not in mapping(values) and not state.keys() >= {"values", "next"}:
            return False
        holders = (state, state.get("checkpoint"), dig(state, "config", "configurable"), state.get("metadata"))
        thread = next(filter(None, (word(dig(holder, "thread_id")) for holder in holders)), "")
        messages = sequence(dig(values, "messages"))
        age = word(state.get("created_at")), len(messages)
        if thread not in self._states or age > self._states[thread][0]:
            self._states[thread] = age, [RawRecord(item, f"message {n}") for n, item in enumerate(messages)]
        return True

    def _take_part(self, record: RawRecord) -> bool:
        """The other modes repeat what these two give. A server names the mode and the path in `event`."""
        part = record.value
        mode, *path = word(part.get("type") if "ns" in part else part.get("event")).split("|")
        if mode not in _MODES or "data" not in part:
            return False
        path += map(word, sequence(part.get("ns")))
        if mode == "updates":
            self._add_updates(mapping(part["data"]), path, record.place)
        elif mode == "values":
            self._stream.add(_messages(part["data"]), path, record.place)
        return True

    def _take_update(self, record: RawRecord) -> bool:
        updates = record.value
        if not updates.keys().isdisjoint(HOLDERS):
            return False
        is_update = all(
            value is None or isinstance(value, dict) or any(map(_messages, sequence(value)))
            for value in updates.values()
        )
        if not is_update or not any(map(_messages, updates.values())):
            return self._stream.is_started and (is_update or "__interrupt__" in updates)
        self._add_updates(updates, [], record.place)
        return True

    def _add_updates(self, updates: Json, path: list[str], place: str) -> None:
        for node, update in updates.items():
            self._stream.add(_messages(update), [*path, node], place)

    def runs(self) -> Iterator[Transcript]:
        threads = [(thread, records) for thread, (_, records) in self._states.items()]
        for thread, records in threads + ([("updates", self._stream.records())] if self._stream.is_started else []):
            run = run_of_messages(records, self._source)
            run.format, run.id, run.naming_hint = "langgraph", thread, _HINT
            yield run


def _messages(update: object) -> list[Json]:
    """A node gives one update, or a list of them if it ran several commands."""
    given = [each.get("messages") for each in mappings(update) or mappings([update])]
    return [item for messages in given for item in mappings(messages) or mappings([messages])]


class _Stream:
    """Each message once. A subgraph's own come first, and only then its whole history, which shows their order."""

    def __init__(self) -> None:
        self._records: list[RawRecord] = []
        self._known: dict[object, int] = {}
        self._positions: list[tuple[int, ...]] = []

    @property
    def is_started(self) -> bool:
        return bool(self._records)

    def add(self, items: list[Json], path: list[str], place: str) -> None:
        nodes = (part.partition(":")[0] for part in reversed(path))
        agent = next((node for node in nodes if not is_stock_node(node)), "")
        new: list[int] = []
        for item in items:
            if not (message := message_of(item)):
                continue
            if (known := self._find(message)) is not None:
                for number in new:
                    self._positions[number] = (*self._positions[known][:-1], number, _LAST)
                new = []
                continue
            new.append(number := len(self._records))
            self._known[message.id or _content(message)] = number
            unnamed = agent and message.role == "assistant" and not message.name
            self._records.append(RawRecord(item | {"agent": agent} if unnamed else item, place))
            self._positions.append((number, _LAST))

    def _find(self, message: LogMessage) -> int | None:
        """A message that a node gave with no id has one when it next shows in the state."""
        if message.id and message.id not in self._known and _content(message) in self._known:
            self._known[message.id] = self._known.pop(_content(message))
        return self._known.get(message.id)

    def records(self) -> list[RawRecord]:
        return [self._records[number] for number in sorted(range(len(self._records)), key=self._positions.__getitem__)]


def _content(message: LogMessage) -> object:
    return message.role, message.in_full, *message.results
