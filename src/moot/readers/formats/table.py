"""A plain table: a row a step, with an agent column and a text column under their usual names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from moot.readers.calls import written_calls
from moot.readers.containers import RawRecord
from moot.readers.content import LogMessage, as_call
from moot.readers.messages import ROLES, speaker_in
from moot.readers.outcomes import as_outcome
from moot.readers.values import Json, lookup, mappings, text, whole, word
from moot.trace import Step, ToolResult

# The names that each column goes by, the most telling first.
_COLUMNS = {
    "agent": "agent agentname speaker sender author actor from name agentid source role",
    "text": "text content message utterance body msg output response value",
    "run": "runid run traceid conversationid conversation sessionid session threadid episode episodeid chatid",
    "order": "step index turn seq",
    "role": "role",
    "kind": "kind type",
    "tool": "tool toolname",
    "call": "callid toolcallid",
    "to": "to recipient receiver target",
    "reasoning": "reasoning thought",
    "error": "error iserror",
    "id": "id messageid sourceid",
    "outcome": "passed iscorrect correct outcome reward",  # not `success`, which often describes only its own step
}
# Much other data has these, so they make no log by themselves.
_VAGUE = {"name", "source", "output", "response", "value"}


def column(name: str) -> str:
    """Equal for `Agent Name`, `agent_name` and `agentName`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_header(names: Iterable[str], agent_key: str | None = None) -> bool:
    return _layout(tuple(names), agent_key)[1]


def message_of_row(record: Json, agent_key: str | None) -> LogMessage | None:
    chosen = word(lookup(record, agent_key)) if agent_key else ""
    if not is_header([*record, "agent"] if chosen else record, agent_key):
        return None
    row = _row(record, agent_key)
    name, to = speaker_in(chosen or word(row.get("agent")))
    kind, tool = column(word(row["kind"])) if "kind" in row else "", word(row.get("tool"))
    role = ROLES.get(word(row.get("role")).lower()) or ROLES.get(kind) or ROLES.get(name.lower(), "assistant")
    message = LogMessage(role, name, reasoning=text(row.get("reasoning")), id=word(row.get("id")))
    content = row.get("text")
    message.add(content.get("content", content) if isinstance(content, dict) else content)
    message.to = to or word(row.get("to"))
    message.error = bool(as_outcome(row.get("error")))
    call_id = word(row.get("call"))
    if role == "tool" or kind == "toolresult":
        result = ToolResult(message.text, tool or name, call_id, message.error)
        return LogMessage("tool", results=[result], id=message.id)
    if kind == "toolcall":
        message.text, message.calls = written_calls(tool, message.text)
        typed = [as_call(call) for call in mappings(record.get("calls"))]  # as `moot show --json` gives them
        message.calls = typed or [replace(call, id=call_id or None) for call in message.calls]
    return message


def without_margins(records: Iterable[RawRecord], agent_key: str | None) -> Iterator[RawRecord]:
    """Leaves out a sheet's notes and totals: rows with neither agent nor text, and rows after the last text."""
    waiting: list[RawRecord] = []
    has_text = False
    for record in records:
        row = _row(record.value, agent_key)
        if "agent" in row or "text" in row:
            waiting.append(record)
        if "text" in row:
            yield from waiting
            waiting, has_text = [], True
    yield from () if has_text else waiting


def with_one_spelling(steps: list[Step]) -> list[Step]:
    """People type `Planner` and `planner` for one agent."""
    spellings: dict[str, str] = {}
    names = [spellings.setdefault(step.agent.casefold(), step.agent) for step in steps]
    return [step if step.agent == name else replace(step, agent=name) for step, name in zip(steps, names, strict=True)]


def run_of_row(record: Json) -> str:
    return word(_cell(record, "run"))


def in_order(records: list[RawRecord]) -> list[RawRecord]:
    """Sorted by a column of step numbers, where every row has one of its own."""
    numbers = [whole(_cell(record.value, "order")) for record in records]
    by_number = {number: record for number, record in zip(numbers, records, strict=True) if number is not None}
    return [by_number[number] for number in sorted(by_number)] if len(by_number) == len(records) else records


def outcome_of_rows(records: list[RawRecord]) -> bool | None:
    """The last that a row gives."""
    outcomes = (as_outcome(_cell(record.value, "outcome")) for record in reversed(records))
    return next((outcome for outcome in outcomes if outcome is not None), None)


@lru_cache(maxsize=256)
def _layout(names: tuple[str, ...], agent_key: str | None) -> tuple[dict[str, list[str]], bool]:
    """The table's own names for each column, and whether they are enough for a log."""
    own = {column(name): name for name in names}
    usual = {meaning: spellings.split() for meaning, spellings in _COLUMNS.items()}
    usual["agent"][:0] = [column(agent_key)] if agent_key else []
    found = {meaning: keys for meaning in usual if (keys := [own[key] for key in usual[meaning] if key in own])}
    is_log = "agent" in found and "text" in found
    return found, is_log and not (agent_key is None and _VAGUE.issuperset(map(column, found["agent"] + found["text"])))


def _row(record: Json, agent_key: str | None) -> Json:
    """The cells that hold something, by what they mean."""
    layout, _ = _layout(tuple(record), agent_key)
    return {
        meaning: record[key] for meaning in layout for key in layout[meaning][::-1] if record[key] not in (None, "")
    }


def _cell(record: Json, meaning: str) -> object:
    keys = _layout(tuple(record), None)[0].get(meaning)
    return record[keys[0]] if keys else None
