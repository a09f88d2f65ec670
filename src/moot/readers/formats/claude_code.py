"""Claude Code's transcripts. A session's subagents are read with it, from its own lines or from files beside it."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from moot.errors import InputError
from moot.readers.containers import RawRecord, Source, records_beside
from moot.readers.content import LogMessage
from moot.readers.spans.span import nanoseconds
from moot.readers.transcript import Transcript
from moot.readers.values import Json, dig, first, mapping, word
from moot.trace import ToolCall, ToolResult

_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
_HOUSEKEEPING = ("agent-acompact-", "agent-aprompt_suggestion-")
_LAUNCHERS = ("Task", "Agent")
_AGENT_ID = re.compile(r"agentId: ([\w-]+)")
_SESSION_ID = re.compile(r'"sessionId":\s*"([\w-]+)"')


@dataclass(slots=True)
class _TimedMessage:
    uuid: str
    time: int
    message: LogMessage


@dataclass
class _Thread:
    """What one agent saw and said."""

    lines: list[_TimedMessage] = field(default_factory=list)
    replies: dict[str, LogMessage] = field(default_factory=dict)
    kind: str = ""
    call_id: str = ""


class Sessions:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._sessions: dict[str, _Session] = {}
        self._latest: _Session | None = None

    def take(self, record: RawRecord) -> bool:
        line = record.value
        if "agentType" in line and self._source.path.match("agent-*.meta.json"):
            self._sessions[""] = _Session("", self._source)
            self._sessions[""].add_described(line)
            return True
        if "role" in line or "agent" in line:  # a row of a table that has a column of sessions
            return False
        is_streamed = "session_id" in line and ("parent_tool_use_id" in line or "subtype" in line)
        if "type" not in line or not ("sessionId" in line or is_streamed or line["type"] in _BOOKKEEPING):
            return False
        if name := word(first(line, "sessionId", "session_id")):
            # A resumed session has a new id, but goes on from a line of the old one.
            resumes = self._latest is not None and word(line.get("parentUuid")) in self._latest.thread_of
            if name not in self._sessions:
                self._sessions[name] = self._latest if self._latest and resumes else _Session(name, self._source)
            self._latest = self._sessions[name]
            self._latest.add(line, record.place)
        return True

    def runs(self) -> Iterator[Transcript]:
        sessions = dict.fromkeys(self._sessions.values())
        return (session.finish(alone=len(sessions) == 1) for session in sessions)


def is_companion(path: Path) -> bool:
    """Whether the file is read as part of a session that is there too."""
    if path.name.startswith("agent-") and path.name.endswith(".meta.json"):
        return True
    folder = next((parent for parent in path.absolute().parents if parent.name == "subagents"), None)
    if folder and folder.parent.with_name(f"{folder.parent.name or '_'}.jsonl").is_file():
        return True
    if not path.match("agent-*.jsonl") or not (session := _SESSION_ID.search(Source(path).head())):
        return False
    return path.with_name(f"{session[1][:200]}.jsonl").is_file() or any(
        session[0] in Source(other).head() for other in path.parent.glob("*.jsonl") if not other.match("agent-*")
    )


class _Session:
    def __init__(self, name: str, source: Source) -> None:
        self._source = source
        self._run = Transcript("claude-code", id=name, naming_hint="")
        self._threads: dict[str, _Thread] = defaultdict(_Thread)
        self.thread_of: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        self._prompts: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._launches: dict[str, ToolCall] = {}
        self._launched_by: dict[str, str] = {}
        self._failed_calls: set[str] = set()

    def add(self, line: Json, place: str, agent_id: str = "") -> None:
        uuid, parent = word(line.get("uuid")) or place, word(first(line, "parentUuid", "logicalParentUuid"))
        if uuid in self.thread_of:
            return
        key = agent_id or word(first(line, "agentId", "parent_tool_use_id"))
        if not key and line.get("isSidechain"):
            key = self.thread_of.get(parent) or uuid
        self.thread_of[uuid], self._parents[uuid] = key, parent
        if not (message := _message(line)):
            return
        message.name = self._run.keyed(line, self._source) if message.role == "assistant" else ""
        self._note_launches(line, message)
        if parent and message.role == "user" and not message.results:
            self._prompts[key, parent].append(uuid)
        thread = self._threads[key]
        if message.id and (reply := thread.replies.setdefault(message.id, message)) is not message:
            reply.extend(message)
        else:
            time = max(nanoseconds(line.get("timestamp")), thread.lines[-1].time if thread.lines else 0)
            thread.lines.append(_TimedMessage(uuid, time or len(self.thread_of), message))

    def add_described(self, meta: Json) -> None:
        """A subagent's meta file stands for its transcript."""
        self._run.add(LogMessage("system", text=word(meta.get("description"))), source_id="description")
        transcript = self._source.path.with_name(self._source.path.name.replace(".meta.json", ".jsonl"))
        self._source = Source(transcript, self._source.agent_key)
        self._load(transcript)

    def _note_launches(self, line: Json, message: LogMessage) -> None:
        self._launches |= {call.id: call for call in message.calls if call.id and call.name in _LAUNCHERS}
        for result in message.results:
            if result.error and result.call_id:
                self._failed_calls.add(result.call_id)
            if result.call_id in self._launches:
                named = _AGENT_ID.search(result.text)
                if agent_id := word(dig(line, "toolUseResult", "agentId")) or (named and named[1]):
                    self._launched_by[agent_id] = result.call_id

    def finish(self, *, alone: bool) -> Transcript:
        self._load_subagents(alone=alone)
        names, called = self._name_subagents()
        abandoned = self._rewound()
        streams = ([(line, key) for line in thread.lines] for key, thread in self._threads.items())
        for line, key in heapq.merge(*streams, key=lambda entry: entry[0].time):
            message, thread = line.message, self._threads[key]
            repeats_call = line is thread.lines[0] and thread.call_id in self._launches and message.role == "user"
            if line.uuid not in abandoned and not repeats_call:
                message.to = next((called[call.id] for call in message.calls if call.id in called), "")
                self._run.add(message, names.get(key, ""), line.uuid)
        return self._run

    def _load_subagents(self, *, alone: bool) -> None:
        path = self._source.path
        if path.match("agent-*.jsonl"):
            self._load_meta(path)
        elif self._source.is_file:
            folder = path.parent / (path.stem if alone else Path(self._run.id).name) / "subagents"
            for file in sorted(folder.rglob("agent-*.jsonl")):
                if not file.name.startswith(_HOUSEKEEPING):
                    self._load(file)
        tried: set[str] = set()
        while wanted := sorted(self._launched_by.keys() - self._threads.keys() - tried):
            tried.update(wanted)
            for agent_id in wanted:
                if found := self._source.beside(f"agent-{agent_id}.jsonl"):
                    self._load(found)

    def _load(self, path: Path) -> None:
        try:
            for record in records_beside(source := Source(path)):
                self.add(mapping(record.value), f"{path.name} {record.place}", path.stem.removeprefix("agent-"))
            if source.damaged_lines:
                raise source.error("not valid JSON.", f"line {source.damaged_lines[0]}")
        except InputError as error:
            self._run.warn(f"A subagent's file cannot be read in full. {error}")
        self._load_meta(path)

    def _load_meta(self, path: Path) -> None:
        if thread := self._threads.get(path.stem.removeprefix("agent-")):
            with suppress(InputError):  # older versions write none
                for meta, _ in records_beside(Source(path.with_suffix(".meta.json"))):
                    thread.kind, thread.call_id = word(dig(meta, "agentType")), word(dig(meta, "toolUseId"))

    def _name_subagents(self) -> tuple[dict[str, str], dict[str, str]]:
        """Each thread's name, and the name that each launching call reached. Two of one kind are numbered."""
        names, called, times = {}, {}, Counter[str]()
        by_prompt = {word(dig(call.arguments, "prompt")): call_id for call_id, call in self._launches.items()}
        for key, thread in sorted(self._threads.items(), key=lambda item: item[1].lines[0].time):
            if key:
                linked = key if key in self._launches else by_prompt.get(thread.lines[0].message.text.strip(), "")
                thread.call_id = thread.call_id or self._launched_by.get(key) or linked
                call = self._launches.get(thread.call_id)
                asked_for = call and (word(dig(call.arguments, "subagent_type")) or "general-purpose")
                kind = thread.kind or asked_for or key
                times[kind] += 1
                names[key] = called[thread.call_id] = kind if times[kind] == 1 else f"{kind} {times[kind]}"
        if missing := len(self._launches.keys() - called.keys() - self._failed_calls):
            self._run.warn(
                f"Subagents whose steps are missing: {missing}. Keep the session's folder, "
                "or its agent-ID.jsonl files, beside the transcript."
            )
        return names, called

    def _rewound(self) -> set[str]:
        """Where two prompts follow one line, the user went back, and only the last of them stands."""
        abandoned = {uuid for prompts in self._prompts.values() for uuid in prompts[:-1]}
        if abandoned:
            self._run.warn("The session was rewound. The abandoned branches are left out.")
            for uuid, parent in self._parents.items():
                if parent in abandoned:
                    abandoned.add(uuid)
        return abandoned


def _message(line: Json) -> LogMessage | None:
    body = mapping(line.get("message"))
    if line.get("type") == "assistant":
        failed = line.get("isApiErrorMessage") is True
        if body.get("model") == "<synthetic>" and not failed:
            return None
        return LogMessage("assistant", id=word(body.get("id")), error=failed).add(body.get("content"))
    if dig(line, "attachment", "type") == "queued_command":  # typed while the agent was at work
        body = {"content": dig(line, "attachment", "prompt")}
    elif line.get("type") != "user":
        return None
    is_meta = line.get("isMeta") or line.get("isCompactSummary")
    message = LogMessage("system" if is_meta else "user").add(body.get("content"))
    if message.text.lstrip().startswith("<task-notification>"):  # the late result of work in the background
        words = _tagged(message.text, "result") or _tagged(message.text, "summary") or message.text
        failed = _tagged(message.text, "status") == "failed"
        tool = "Agent" if "<result>" in message.text else "task-notification"
        return LogMessage("tool", results=[ToolResult(words, tool, _tagged(message.text, "tool-use-id"), failed)])
    return message


def _tagged(words: str, tag: str) -> str:
    return words.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]
