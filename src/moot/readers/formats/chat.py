"""Lists of messages, bare or wrapped: OpenAI's, AG2's, LangChain's and Who&When's. Step n is message n."""

import marshal
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from moot.readers.checks import prose_in
from moot.readers.containers import RawRecord, Source
from moot.readers.content import LogMessage
from moot.readers.formats import adk, autogen, pydantic_ai, table
from moot.readers.labels import LABEL_KEYS
from moot.readers.messages import SPEAKER_KEYS, is_autogen, message_of
from moot.readers.outcomes import outcome_in
from moot.readers.transcript import Transcript
from moot.readers.values import Json, decoded, dig, first, mapping, mappings, sequence, text, word
from moot.trace import ToolResult

_LISTS = (
    *("messages", "history", "chat_history", "traj", "trajectory"),
    *("conversation", "conversations", "transcript", "turns", "steps"),
)
HOLDERS = ("state", "result", "task_result", "output", "outputs", "data", "groupchat", "request", "input", "inputs")
"""Where a wrapper keeps the object that has the list, the likeliest to hold the whole conversation first."""
_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-")
# Formats whose records are not one message each, so that step n is not record n.
_EVENTS = {"google-adk": adk.messages_in, "pydantic-ai": pydantic_ai.messages_in}
_EVENT_HINTS = {"pydantic-ai": "Pydantic AI names them only in its spans: call Agent.instrument_all()."}


def read(record: RawRecord, source: Source) -> list[Transcript] | None:
    wrapper = record.value
    holders = (wrapper, *(mapping(wrapper[name]) for name in HOLDERS if name in wrapper))
    lists = ((key, sequence(decoded(holder[key]))) for holder in holders for key in _LISTS if key in holder)
    key, items = next((found for found in lists if any(_is_message(item, source) for item in found[1])), ("", []))
    if not items and any(map(_event_format, sequence(wrapper.get("events")))):
        items = wrapper["events"]
    if not items:
        return _by_peer(wrapper, source)
    if replies := mappings(dig(wrapper, "response", "choices")):  # a request, logged with its response
        items = [*items, replies[0].get("message")]
    run = run_of_messages([RawRecord(item, f"message {n}") for n, item in enumerate(items)], source, record.place)
    if key == "history" and "question" in wrapper:
        run.format = "who-and-when"
    run.id = word(first(wrapper, "id", "run_id", "conversation_id", "question_ID", "task_id", "chat_id"))
    run.task = text(first(wrapper, "question", "task"))
    run.passed = outcome_in(wrapper)
    run.label = {key: wrapper[key] for key in LABEL_KEYS if key in wrapper}
    return [run]


def _by_peer(wrapper: Json, source: Source) -> list[Transcript] | None:
    """AG2's `chat_messages`: a chat with each peer, who is the `user` in it."""
    chats = mapping(wrapper.get("chat_messages")) or wrapper
    if not chats or not all(chat == [] or any(map(message_of, sequence(chat))) for chat in chats.values()):
        return None
    runs = []
    for peer, chat in chats.items():
        named = [{"name": peer} | item if item.get("role") == "user" else item for item in mappings(chat)]
        runs.append(run_of_messages([RawRecord(item, f"message {n}") for n, item in enumerate(named)], source))
        runs[-1].id = peer
    return runs


class Rows:
    """Messages that come one to a record: a bare list, a message a line, or a table. A column may tell runs apart."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._runs: dict[str, list[bytes]] = defaultdict(list)  # packed, as a row takes eight times the room unpacked
        self.count = 0

    def take(self, record: RawRecord) -> bool:
        if is_message := _is_message(record.value, self._source):
            # Each turn of an event format's conversation has a run id of its own.
            name = (
                word(record.value.get("conversation_id"))
                if _event_format(record.value)
                else table.run_of_row(record.value)
            )
            self._runs[name].append(marshal.dumps(tuple(record)))
            self.count += 1
        return is_message

    def runs(self) -> Iterator[Transcript]:
        for name in list(self._runs):
            records = table.in_order([RawRecord(*marshal.loads(row)) for row in self._runs.pop(name)])
            run = run_of_messages(records, self._source)
            run.id, run.passed = name, table.outcome_of_rows(records)
            yield run


def run_of_messages(records: list[RawRecord], source: Source, within: str = "") -> Transcript:
    if records and all(is_autogen(mapping(record.value)) for record in records):
        autogen.add_messages(run := Transcript("autogen"), records, source)
        return run
    if records and (form := _event_format(records[0].value)):
        return _run_of_events(form, records, source)
    run, active = Transcript("messages"), ""
    owners = {word(dig(item, "agent")) for item, _ in records if dig(item, "role") == "assistant"}
    for item, place in records:
        if not (message := _message(item, source)) and not word(dig(item, "type")):
            problem = "a message needs a `role` and `content`, or an agent and a text. Mend or remove it."
            raise source.error(problem, ", ".join(filter(None, (within, place))))
        message = _as_meant(message or LogMessage("system", text=text(item)), item, owners, run)
        if message.role != "tool":
            message.name = run.keyed(item, source) or message.name
        if message.is_empty and any(prose_in(item)):
            run.warn_of_lost_text(place)
        run.add_whole(message, active, message.id or place)
        if item.get("type") == "function_call_output":  # how the Agents SDK answers a handoff
            active = word(dig(decoded(item.get("output")), "assistant")) or active
    _find_the_user(run, [mapping(record.value) for record in records])
    if active:
        run.warn("The Agents SDK's input list does not name the first agent. Export the run's trace for that.")
    if records and not any(message_of(record.value) for record in records[:3]):
        run.format, run.steps = "table", table.with_one_spelling(run.steps)
    return run


def _as_meant(message: LogMessage, item: Json, owners: set[str], run: Transcript) -> LogMessage:
    """Two fields can mislead: `agent` may name whose conversation this is, and `role` may name a tool."""
    if not message.name:
        return message
    if item.get("role") in ("user", "system") and message.name == item.get("agent") and message.name in owners:
        return replace(message, name="", to=message.name)
    if message.name == item.get("role") and not message.calls and run.calls.waiting:
        result = ToolResult(message.text, message.name)
        return LogMessage("tool", results=[result], id=message.id) if run.calls.find(result) else message
    return message


def _run_of_events(form: str, records: list[RawRecord], source: Source) -> Transcript:
    run = Transcript(form, naming_hint=_EVENT_HINTS.get(form, ""))
    instructions: set[str] = set()
    for item, place in records:
        if (messages := _EVENTS[form](mapping(item))) is None:
            run.warn(f"A record of no known format was left out, at {place}.")
        for message in messages or []:
            if message.role == "assistant":
                message.name = run.keyed(item, source) or message.name
            if message.role != "system" or message.results or message.text not in instructions:
                run.add(message, source_id=message.id or place)
            if message.role == "system":
                instructions.add(message.text)
    return run


def latest_states(runs: Iterable[Transcript]) -> Iterator[Transcript]:
    """A log may hold a conversation's whole state after each step. Only the last of them is a run."""
    held = None
    for run in runs:
        if held and not _continues(run, held):
            yield held
        held = run
    if held:
        yield held


def _continues(run: Transcript, earlier: Transcript) -> bool:
    """Two runs may open alike, so without ids the earlier must hold a reply and be shorter."""
    if run.format != "messages" or run.id != earlier.id or earlier.passed is not None or earlier.label:
        return False
    if not earlier.steps or len(run.steps) < len(earlier.steps):
        return False
    if any((a.source_id, a.text) != (b.source_id, b.text) for a, b in zip(earlier.steps, run.steps, strict=False)):
        return False
    has_ids = _UUID.search(earlier.steps[0].source_id or "") is not None
    has_reply = any(step.kind in ("message", "tool_call") for step in earlier.steps[1:])
    return has_ids or (has_reply and len(run.steps) > len(earlier.steps))


def _find_the_user(run: Transcript, items: list[Json]) -> None:
    """In a group chat any agent may have the role `user`. Facing a nameless assistant, whoever has it is the user."""
    replies = [item for item in items if item.get("role") == "assistant"]
    askers = {step.agent for step, item in zip(run.steps, items, strict=True) if item.get("role") == "user"}
    if replies and len(askers) == 1 and all(reply.keys().isdisjoint(SPEAKER_KEYS) for reply in replies):
        asked = [s.kind == "message" and item.get("role") == "user" for s, item in zip(run.steps, items, strict=True)]
        run.steps = [replace(s, kind="user") if is_asked else s for s, is_asked in zip(run.steps, asked, strict=True)]


def _event_format(item: object) -> str:
    return next((name for name, messages_in in _EVENTS.items() if messages_in(mapping(item)) is not None), "")


def _is_message(item: object, source: Source) -> bool:
    return bool(_message(item, source) or _event_format(item))


def _message(item: object, source: Source) -> LogMessage | None:
    return message_of(item) or table.message_of_row(mapping(item), source.agent_key)
