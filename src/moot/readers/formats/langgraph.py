"""LangGraph's state, its history of states, and its stream of updates."""

from collections.abc import Iterator

from moot.readers.containers import RawRecord, Source
from moot.readers.formats.chat import HOLDERS, run_of_messages
from moot.readers.messages import message_of
from moot.readers.transcript import Transcript
from moot.readers.values import dig, first, mapping, mappings, sequence, word
from moot.readers.vocabularies.langgraph import STOCK_NODE

_HINT = "Give each agent a name, as in create_agent(..., name=...)."


class Threads:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._states: dict[str, tuple[tuple[str, int], list[RawRecord]]] = {}
        self._updates: list[RawRecord] = []
        self._seen: set[str] = set()

    def take(self, record: RawRecord) -> bool:
        return self._take_state(record) or self._take_update(record)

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

    def _take_update(self, record: RawRecord) -> bool:
        if not record.value.keys().isdisjoint(HOLDERS):
            return False
        updates = {node: dig(update, "messages") for node, update in record.value.items()}
        listed = {node: mappings(messages) or mappings([messages]) for node, messages in updates.items()}
        is_update = all(value is None or isinstance(value, dict) for value in record.value.values())
        if not is_update or not any(listed.values()):
            return bool(self._updates) and (is_update or "__interrupt__" in record.value)
        for node, items in listed.items():
            for item in items:
                message = message_of(item)
                if message and (not message.id or message.id not in self._seen):  # a subgraph returns its whole history
                    self._seen.add(message.id)
                    unnamed = message.role == "assistant" and not message.name and not STOCK_NODE.fullmatch(node)
                    self._updates.append(RawRecord(item | {"agent": node} if unnamed else item, record.place))
        return True

    def runs(self) -> Iterator[Transcript]:
        threads = [(thread, records) for thread, (_, records) in self._states.items()]
        for thread, records in threads + ([("updates", self._updates)] if self._updates else []):
            run = run_of_messages(records, self._source)
            run.format, run.id, run.naming_hint = "langgraph", thread, _HINT
            yield run
