"""Lists of messages, bare or wrapped: OpenAI's, AG2's, LangChain's and Who&When's. Step n is message n."""

import marshal
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from moot.readers.containers import RawRecord, Source
from moot.readers.content import LogMessage
from moot.readers.formats import autogen, table
from moot.readers.labels import LABEL_KEYS
from moot.readers.messages import is_autogen, message_of
from moot.readers.outcomes import outcome_in
from moot.readers.transcript import Transcript
from moot.readers.values import Json, decoded, dig, first, mapping, mappings, sequence, text, word

_LISTS = (
    *("messages", "history", "chat_history", "traj", "trajectory"),
    *("conversation", "conversations", "transcript", "turns", "steps"),
)
HOLDERS = ("state", "result", "task_result", "output", "outputs", "data", "groupchat", "request", "input", "inputs")
"""Where a wrapper keeps the object that has the list, the likeliest to hold the whole conversation first."""


def read(record: RawRecord, source: Source) -> list[Transcript] | None:
    wrapper = record.value
    holders = (wrapper, *(mapping(wrapper[name]) for name in HOLDERS if name in wrapper))
    lists = ((key, sequence(decoded(holder[key]))) for holder in holders for key in _LISTS if key in holder)
    key, items = next((found for found in lists if any(_message(item, source) for item in found[1])), ("", []))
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
        if is_message := _message(record.value, self._source) is not None:
            self._runs[table.run_of_row(record.value)].append(marshal.dumps(tuple(record)))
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
    run, active = Transcript("messages"), ""
    for item, place in records:
        if not (message := _message(item, source)):
            if not word(dig(item, "type")):
                problem = "a message needs a `role` and `content`, or an agent and a text. Mend or remove it."
                raise source.error(problem, ", ".join(filter(None, (within, place))))
            message = LogMessage("system", text=text(item))
        if message.role != "tool":
            message.name = run.keyed(item, source) or message.name
        run.add_whole(message, active, message.id or place)
        if item.get("type") == "function_call_output":  # how the Agents SDK answers a handoff
            active = word(dig(decoded(item.get("output")), "assistant")) or active
    _find_the_user(run, [mapping(record.value) for record in records])
    if active:
        run.warn("The Agents SDK's input list does not name the first agent. Export the run's trace for that.")
    if records and not any(message_of(record.value) for record in records[:3]):
        run.format, run.steps = "table", table.with_one_spelling(run.steps)
    return run


def _find_the_user(run: Transcript, items: list[Json]) -> None:
    """In a group chat any agent may have the role `user`. Facing a nameless assistant, whoever has it is the user."""
    replies = [item for item in items if item.get("role") == "assistant"]
    askers = {step.agent for step, item in zip(run.steps, items, strict=True) if item.get("role") == "user"}
    if replies and len(askers) == 1 and not any("name" in reply for reply in replies):
        run.steps = [replace(s, kind="user") if s.agent in askers and s.kind == "message" else s for s in run.steps]


def _message(item: object, source: Source) -> LogMessage | None:
    return message_of(item) or table.message_of_row(mapping(item), source.agent_key)
