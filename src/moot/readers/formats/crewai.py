"""CrewAI: a crew's output, and its `output_log_file` as JSON or in either of its text layouts."""

import re
from collections.abc import Iterator

from moot.readers.containers import RawRecord, Source
from moot.readers.content import LogMessage
from moot.readers.messages import message_of
from moot.readers.outcomes import outcome_in
from moot.readers.transcript import Transcript
from moot.readers.values import Json, mappings, text, word

_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d: "
_ENTRY = re.compile(rf'^{_TIME}(?=task(?:_name)?=")', re.MULTILINE)
_OLD_ENTRY = re.compile(rf"^(?:{_TIME})?agent=", re.MULTILINE)
_OLD_TASK = re.compile(rf"{_TIME}task=")
_OLD_STATUS = re.compile(rf"{_TIME}status=(started|completed)")
_STATUS = re.compile(r'", status="(started|completed)"')


def read(record: RawRecord, source: Source) -> list[Transcript] | None:
    """A `CrewOutput`. Older versions have only each task's answer, and not its messages."""
    if not (tasks := mappings(record.value.get("tasks_output"))):
        return None
    run = Transcript("crewai", task=text(tasks[0].get("description")), naming_hint="Give each agent a role.")
    run.passed = outcome_in(record.value)
    told: dict[str, list[Json]] = {}
    for number, task in enumerate(tasks):
        agent, items = word(task.get("agent")), mappings(task.get("messages"))
        before, told[agent] = told.get(agent, []), items
        items = items[len(before) :] if items[: len(before)] == before else items  # an agent may keep its history
        messages = list(filter(None, map(message_of, items))) or [
            LogMessage("user", text=text(task.get("description")))
        ]
        answer = text(task.get("raw"))
        if messages[-1].role != "assistant" or answer.strip() not in messages[-1].text:
            messages.append(LogMessage("assistant", text=answer))
        for message in messages:
            message.to = agent if message.role in ("system", "user") else ""
            run.add(message, agent, f"task {number}")
    return [run]


def is_text(head: str) -> bool:
    return bool(_ENTRY.search(head) or (_OLD_ENTRY.search(head) and _OLD_TASK.search(head)))


def records_in(content: str) -> Iterator[RawRecord]:
    """The entries, in the shape that the JSON log gives them."""
    is_old = not _ENTRY.search(content)
    before, *entries = (_OLD_ENTRY if is_old else _ENTRY).split(content)
    if before.strip():
        yield RawRecord(before, "line 1")  # no entry, so it is reported as left out
    line = before.count("\n") + 1
    for entry in entries:
        yield RawRecord(_old_entry(entry) if is_old else _entry(entry), f"line {line}")
        line += entry.count("\n")


def _entry(entry: str) -> Json:
    """Values are not escaped, so fields are found by their fixed order."""
    fields, status, rest = [*_STATUS.split(entry, maxsplit=1), "started", ""][:3]
    fields, _, agent = fields.rpartition('", agent="')
    name, _, task = f'", {fields}'.partition('", task="')
    output = rest.removeprefix(', output="').rstrip().removesuffix('"')
    return {"task_name": name.partition('="')[2], "task": task, "agent": agent, "status": status, "output": output}


def _old_entry(entry: str) -> Json:
    agent, rest = [*_OLD_TASK.split(entry, maxsplit=1), ""][:2]
    words, status = [*_OLD_STATUS.split(rest, maxsplit=1), "started"][:2]
    return {"agent": agent, "status": status, "task": words.strip() if status == "started" else "", "output": words}


class Crews:
    def __init__(self, source: Source) -> None:
        self._entries: list[RawRecord] = []

    def take(self, record: RawRecord) -> bool:
        is_entry = record.value.keys() >= {"task", "agent"} and record.value.get("status") in ("started", "completed")
        if is_entry:
            self._entries.append(record)
        return is_entry

    def runs(self) -> Iterator[Transcript]:
        """Runs are appended with no id, so a new one begins where the first task starts again."""
        entries: list[RawRecord] = []
        for record in self._entries:
            if entries and record.value["status"] == "started" and _task(record.value) == _task(entries[0].value):
                yield _run(entries)
                entries = []
            entries.append(record)
        if entries:
            yield _run(entries)


def _task(entry: Json) -> str:
    name = word(entry.get("task_name"))
    return text(entry["task"]) if name in ("", "None") else name


def _run(entries: list[RawRecord]) -> Transcript:
    run = Transcript("crewai", naming_hint="Give each agent a role.")
    run.warn(
        "CrewAI's log holds no tool calls, delegation or errors. Trace the crew with OpenTelemetry to record them."
    )
    started: dict[str, tuple[str, str]] = {}
    for entry, place in entries:
        agent = "" if entry["agent"] == "None" else word(entry["agent"])
        if entry["status"] == "started":
            started[_task(entry)] = agent, place
            run.add_whole(LogMessage("user", text=text(entry["task"]), to=agent), source_id=place)
        else:
            # Under a manager the completion names the agent that was assigned, and the start the one that answered.
            task = _task(entry) if _task(entry) in started else next(reversed(started), "")
            executor, _ = started.pop(task, (agent, ""))
            run.add_whole(LogMessage("assistant", text=text(entry.get("output"))), executor or agent, place)
    for agent, place in started.values():
        run.add_whole(LogMessage("assistant", error=True), agent, place)
        run.warn(f"The task that started at {place} never completed: the crew crashed, or is still at work.")
        run.passed = False
    return run
