"""AutoGen AgentChat: a task's result, a team's saved state, an agent's context, or its console's text."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

from moot.readers.containers import RawRecord, Source
from moot.readers.content import LogMessage
from moot.readers.messages import is_autogen, message_of
from moot.readers.outcomes import outcome_in
from moot.readers.transcript import Transcript
from moot.readers.values import Json, dig, first, mapping, mappings, text, word

_NOT_SPEECH = ("ModelClientStreamingChunkEvent", "SelectSpeakerEvent", "SelectorEvent", "UserInputRequestedEvent")
_BANNER = re.compile(r"^-{10} (?:(\w+(?:\[\w+\])?) \((.+)\)|(.+)) -{10} *$", re.MULTILINE)
_USAGE = re.compile(r"\n\[Prompt tokens: \d+, Completion tokens: \d+\]\s*$")
_LONGEST_REPR = 1 << 20


def read(record: RawRecord, source: Source) -> list[Transcript] | None:
    state = record.value
    states = mappings(list(mapping(state.get("agent_states")).values()))
    thread = next(filter(None, (entry.get("message_thread") for entry in states)), None)
    items = mappings(thread or first(state, "messages", "message_thread") or dig(state, "llm_context", "messages"))
    if not states and not (items and all(map(is_autogen, items))):
        return None
    run = Transcript("autogen", id=word(state.get("id")), passed=outcome_in(state))
    add_messages(run, [RawRecord(item, f"message {number}") for number, item in enumerate(items)], source)
    return [run]


def add_messages(run: Transcript, records: list[RawRecord], source: Source) -> None:
    thought: LogMessage | None = None
    for item, place in records:
        kind = item.get("type")
        if kind in _NOT_SPEECH or not (message := message_of(item)) or _echoes(item, run):
            continue
        message.name = run.keyed(item, source) or message.name
        if thought and thought.name != message.name:
            run.add(thought)
        elif thought and message.calls:  # what the model said along with its calls
            message.say(thought.reasoning)
        elif thought:
            message.think(thought.reasoning)
        thought = message if kind == "ThoughtEvent" else None
        if not thought:
            run.add(message, source_id=message.id or place)
    if thought:
        run.add(thought)


def _echoes(item: Json, run: Transcript) -> bool:
    """Whether the message only passes on the results just before it."""
    if not run.steps or (last := run.steps[-1]).kind != "tool_result":
        return False
    kind = item.get("type")
    return kind == "ToolCallSummaryMessage" or (kind == "HandoffMessage" and text(item.get("content")) == last.text)


def is_text(head: str) -> bool:
    return bool(_BANNER.search(head))


def records_in(content: str) -> Iterator[RawRecord]:
    """The console's messages, in the shape that `dump()` gives them."""
    banners = list(_BANNER.finditer(content))
    line, counted = 1, 0
    for banner, end in zip(banners, [*(later.start() for later in banners[1:]), len(content)], strict=True):
        line, counted = line + content.count("\n", counted, banner.start()), banner.start()
        if banner[3] != "Summary":
            said = _USAGE.sub("", content[banner.end() : end]).strip()
            message = {"type": banner[1] or "TextMessage", "source": banner[2] or banner[3], "content": _calls(said)}
            yield RawRecord(message, f"line {line}")


def _calls(said: str) -> Any:
    """The console prints calls and results as Python's reprs. They are parsed, never run."""
    if not said.startswith(("[FunctionCall(", "[FunctionExecutionResult(")) or len(said) > _LONGEST_REPR:
        return said
    try:
        with warnings.catch_warnings(action="ignore"):
            keywords = [node.keywords for node in ast.walk(ast.parse(said)) if isinstance(node, ast.Call)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return said
    return [{str(k.arg): k.value.value for k in call if isinstance(k.value, ast.Constant)} for call in keywords]
