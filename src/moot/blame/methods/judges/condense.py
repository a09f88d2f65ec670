"""Shortens a log and loses nothing: JSON is unescaped, and what repeats points to where it first stood."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from moot.blame.methods.judges.cutting import CUT
from moot.safety import well_formed
from moot.trace import Step

_CODE = re.compile(r"(^```(?!json).*\n(?:(?!```).*\n)*+```$)", re.MULTILINE)
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_LITERAL = re.compile(r"[-+.\deE]*|true|false|null|\s.*|.*\s", re.DOTALL)
_LONG_WORD = re.compile(r"(\S{60})\S{20,}")
_MOST_BROKEN = 20
_LEAST_REPEAT, _REPEAT_OPENING, _DATA_LINE, _LEAST_WORDY = 80, 40, 80, 300


@dataclass(frozen=True, slots=True)
class _Line:
    """A line of a step, or a whole block of code, which is read as one."""

    text: str
    aside: bool = False
    """Whether it is data set among a speaker's words, such as a page's metadata."""


def unescaped(step: Step) -> str:
    return "\n".join(line.text for line in _lines(step))


def condensed(steps: Sequence[Step], *, trim: bool = False) -> list[Step]:
    """With `trim`, something is lost too: the ends of long addresses, and of long lines of data among words."""
    first_seen: dict[str, int] = {}
    shorter = []
    for step in steps:
        lines, parts = list(_lines(step)), []
        # Where a step has few words beside its data, the data is what it says.
        wordy = sum(len(line.text) for line in lines if not line.aside) >= _LEAST_WORDY
        for earlier, group in groupby(lines, key=lambda line: first_seen.get(line.text)):
            text = "\n".join(_trimmed(line, wordy) if trim else line.text for line in group)
            # A call is what the agent did, so it is shown even where it was made before.
            if earlier is not None and len(text) >= _LEAST_REPEAT and not step.calls:
                text = f"{text[:_REPEAT_OPENING].splitlines()[0]}[… as in step {earlier}]"
            parts.append(text)
        for line in lines:
            first_seen.setdefault(line.text, step.index)
        shorter.append(replace(step, text="\n".join(parts)))
    return shorter


def _trimmed(line: _Line, wordy: bool) -> str:
    text = _LONG_WORD.sub(rf"\1{CUT}", line.text)
    return f"{text[:_DATA_LINE]}{CUT}" if wordy and line.aside and len(text) > _DATA_LINE else text


def _lines(step: Step) -> Iterator[_Line]:
    for place, part in enumerate(_CODE.split(step.text)):
        if place % 2:
            yield _Line(part)
        else:
            lines = _prose(part, spoken=step.kind == "message" and not step.calls)
            yield from (line for line in lines if line.text.strip())


def _prose(text: str, *, spoken: bool) -> Iterator[_Line]:
    """JSON that starts a line gets a line for each field. Elsewhere, as in a call, it stays in its line."""
    pending, done, at, broken = "", 0, 0, 0
    while broken < _MOST_BROKEN and (found := _JSON_START.search(text, at)):
        try:
            value, at = json.JSONDecoder(parse_float=_Number).raw_decode(text, found.start())
            plain = _fields(value) if text[found.start() - 1 : found.start()] in ("", "\n") else _plain(value)
        except (ValueError, RecursionError):
            at, broken = found.end(), broken + 1
            continue
        pending, done = pending + text[done : found.start()], at
        if isinstance(plain, str):
            pending += plain
        else:
            yield from map(_Line, pending.splitlines())
            yield from (_Line(field, aside=spoken and found.start() > 0) for field in plain)
            pending = ""
    yield from map(_Line, (pending + text[done:]).splitlines())


class _Number(str):
    """A number as the log spelled it."""


def _fields(value: Any) -> list[str]:
    if isinstance(value, list):
        return [f"- {_plain(item)}" for item in value]
    return [f"{well_formed(name)}: {_plain(item)}" for name, item in value.items()]


def _plain(value: Any) -> str:
    """Strings lose their quotation marks, unless they could then be taken for another type."""
    if isinstance(value, dict):
        return f"{{{', '.join(_fields(value))}}}"
    if isinstance(value, list):
        return f"[{'; '.join(map(_plain, value))}]"
    if isinstance(value, _Number):
        return value
    if isinstance(value, str):
        return well_formed(f'"{value}"' if _LITERAL.fullmatch(value) else value)
    return json.dumps(value)
