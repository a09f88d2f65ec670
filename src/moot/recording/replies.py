"""Replies that a user or a mender writes, made ready to send, and compared with the recorded ones."""

import json
import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from hashlib import sha256
from typing import Any

from moot.recording.protocols import Json
from moot.recording.protocols.base import assistant, calls_of, text_of, tool_call
from moot.safety import well_formed

_WORD = re.compile(r"[^\W_]{3,}|\d+")
_SHAPE = 'a message such as {"content": "...", "tool_calls": [{"function": {"name": "...", "arguments": {}}}]}'


def as_reply(given: Any, recorded: Json) -> Json:
    """A text, a message or a whole completion as a message. A `ValueError` says why it is none.

    Calls keep the recorded reply's ids where they can, since a provider may have signed them.
    """
    if isinstance(given, str):
        given = {"content": given}
    try:
        message = given["choices"][0]["message"] if "choices" in given else given
        if not isinstance(message, Mapping) or not {"content", "tool_calls"} & message.keys():
            raise TypeError
        unused = [(id_, name) for id_, name, _ in calls_of(recorded)]
        calls = []
        for place, call in enumerate(message.get("tool_calls") or ()):
            function = call.get("function", call)
            if not isinstance(name := function["name"], str):
                raise TypeError
            fitting = sorted((each for each in unused if each[1] == name), key=lambda each: each[0] != call.get("id"))
            if fitting:
                unused.remove(fitting[0])
            new_id = f"call_{sha256(ascii((recorded, place)).encode()).hexdigest()[:24]}"
            calls.append(tool_call(fitting[0][0] if fitting else new_id, name, function.get("arguments")))
        content = message.get("content")
        reply = assistant(
            json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else text_of(content), calls
        )
        json.dumps(reply, ensure_ascii=False).encode()
    except (LookupError, TypeError, AttributeError, UnicodeError):
        raise ValueError(f"it must be {_SHAPE}") from None
    return reply


def is_same(recorded: Json, other: Json) -> bool:
    def said(message: Json) -> tuple[str, list[tuple[str, Any]]]:
        return text_of(message.get("content")).strip(), [call[1:] for call in calls_of(message)]

    return said(recorded) == said(other)


def changed_lines(recorded: Json, other: Json) -> list[str]:
    """The lines that differ, each after `-` or `+`. A call has a line for each argument."""
    before, after = _lines(recorded), _lines(other)
    lines = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            lines += [f"- {line}" for line in before[start:end]] + [f"+ {line}" for line in after[new_start:new_end]]
    return lines


def changed_words(diff: list[str]) -> set[str]:
    """The words and numbers that a diff takes out or puts in."""
    sides = ("\n".join(line for line in diff if line.startswith(mark)).casefold() for mark in "-+")
    before, after = (set(_WORD.findall(side)) for side in sides)
    return before ^ after


def _lines(message: Json) -> list[str]:
    lines = text_of(message.get("content")).splitlines()
    for _, name, arguments in calls_of(message):
        lines += [] if arguments else [f"{name}()"]
        for key, value in sorted(arguments.items()) if isinstance(arguments, dict) else [("input", arguments)]:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
            lines += f"{name}.{key}: {text}".splitlines()
    return list(map(well_formed, lines))
