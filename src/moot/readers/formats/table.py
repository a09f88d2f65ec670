"""A plain table: a row a step, with an agent column and a text column under their usual names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from moot.readers.containers import Record
from moot.readers.content import Call, Message, Result
from moot.readers.messages import ROLES, speaker_in
from moot.readers.outcomes import as_outcome
from moot.readers.values import Json, first, lookup, text, whole, word

_AGENT_COLUMNS = (
    "agent",
    "agentname",
    "speaker",
    "sender",
    "author",
    "actor",
    "from",
    "name",
    "agentid",
    "source",
    "role",
)
_TEXT_COLUMNS = ("text", "content", "message", "utterance", "body", "msg", "output", "response", "value")
_RUN_COLUMNS = (
    *("runid", "run", "traceid", "conversationid", "conversation", "sessionid", "session"),
    *("threadid", "episode", "episodeid", "chatid"),
)
_VAGUE = {"name", "source", "output", "response", "value"}
"""Columns that much other data has. They make no log by themselves."""
_ORDER_COLUMNS = ("step", "index", "turn", "seq")


@lru_cache(maxsize=1024)
def column(name: str) -> str:
    """Equal for `Agent Name`, `agent_name` and `agentName`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_header(cells: Iterable[str], agent_key: str | None = None) -> bool:
    names = set(map(column, cells))
    agents = names.intersection((*_AGENT_COLUMNS, column(agent_key)) if agent_key else _AGENT_COLUMNS)
    texts = names.intersection(_TEXT_COLUMNS)
    return bool(agents and texts) and not _VAGUE.issuperset(agents | texts)


def message_of_row(record: Json, agent_key: str | None) -> Message | None:
    row = _columns(record)
    chosen = word(lookup(record, agent_key) or row.get(column(agent_key))) if agent_key else ""
    if not (is_header(record, agent_key) or (chosen and not row.keys().isdisjoint(_TEXT_COLUMNS))):
        return None
    name, to = speaker_in(chosen or word(first(row, *_AGENT_COLUMNS)))
    kind, tool = column(word(first(row, "kind", "type"))), word(first(row, "tool", "toolname"))
    roles = (ROLES.get(word(role).lower()) for role in (row.get("role"), kind, name))
    message = Message(next(filter(None, roles), "assistant"), name, id=word(first(row, "id", "messageid", "sourceid")))
    content = next(row[key] for key in _TEXT_COLUMNS if key in row)
    message.add(content.get("content", content) if isinstance(content, dict) else content)
    message.think(text(first(row, "reasoning", "thought")))
    message.to = to or word(first(row, "to", "recipient", "receiver", "target"))
    message.error = bool(as_outcome(first(row, "error", "iserror")))
    if message.role == "tool" or kind == "toolresult":
        return Message("tool", results=[Result(message.text, tool or name, "", message.error)], id=message.id)
    if kind == "toolcall":
        before, spelled_out, arguments = message.text.partition(f"{tool}(")
        is_spelled_out = tool and spelled_out and arguments.endswith(")")
        message.calls = [Call(tool or "tool", arguments[:-1] if is_spelled_out else message.text)]
        message.text = before.strip() if is_spelled_out else ""
    return message


def run_of_row(record: Json) -> str:
    return word(first(_columns(record), *_RUN_COLUMNS))


def in_order(records: list[Record]) -> list[Record]:
    """Sorted by a column of step numbers, where every row has one of its own."""
    numbers = [whole(first(_columns(record.value), *_ORDER_COLUMNS)) for record in records]
    by_number = {number: record for number, record in zip(numbers, records, strict=True) if number is not None}
    return [by_number[number] for number in sorted(by_number)] if len(by_number) == len(records) else records


def outcome_of_rows(records: list[Record]) -> bool | None:
    """The last that a row gives. A column named `success` is left alone, as it often describes only its own step."""
    rows = (_columns(record.value) for record in reversed(records))
    outcomes = (as_outcome(first(row, "passed", "iscorrect", "correct", "outcome", "reward")) for row in rows)
    return next((outcome for outcome in outcomes if outcome is not None), None)


def _columns(record: Json) -> Json:
    return {column(key): value for key, value in record.items()}
