"""The console text of AG2 and AutoGen 0.2, where a message opens with `Sender (to Recipient):`."""

import re
from collections.abc import Iterator

from moot.readers.containers import RawRecord
from moot.readers.values import Json

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_OPENING = re.compile(r"^(\S[^\n]{0,100}?) \(to ([^\n()]{1,100})\): *\n", re.MULTILINE)
_RULE = re.compile(r"^-{80} *$", re.MULTILINE)
_CALL = re.compile(
    r"^\*{5} Suggested (?:tool|function) call(?: \((.*)\))?: (\S+) \*{5} *\nArguments: *\n", re.MULTILINE
)
_RESULT = re.compile(r"^\*{5} Response from calling (tool|function) \((.*)\) \*{5} *\n", re.MULTILINE)
_END = re.compile(r"^\*{20,} *$", re.MULTILINE)


def is_text(head: str) -> bool:
    head = _COLOUR.sub("", head)
    opening = _OPENING.search(head)
    return opening is not None and (head[opening.end() :].lstrip(" ").startswith("\n") or bool(_RULE.search(head)))


def records_in(content: str) -> Iterator[RawRecord]:
    """The messages, in the shape of a chat's history. Notices of who speaks next stand before an opening."""
    blocks = [(block, _OPENING.search(block)) for block in _RULE.split(_COLOUR.sub("", content))]
    speakers = {opening[1] for _, opening in blocks if opening}
    line = 1
    for block, opening in blocks:
        if opening:
            to = {"to": opening[2]} if opening[2] in speakers else {}  # a group's manager only passes messages on
            start = line + block.count("\n", 0, opening.start())
            yield RawRecord({"name": opening[1]} | to | _message(block[opening.end() :]), f"line {start}")
        line += block.count("\n")


def _message(body: str) -> Json:
    if results := _sections(_RESULT, body)[1]:
        responses = [
            {"tool_call_id": name if kind == "tool" else None, "content": said} for kind, name, said in results
        ]
        return {"role": "tool", "tool_responses": responses}
    speech, calls = _sections(_CALL, body)
    asked = [{"id": call_id, "name": name, "arguments": arguments} for call_id, name, arguments in calls]
    return {"role": "assistant" if calls else "user", "content": speech, "tool_calls": asked}


def _sections(heading: re.Pattern[str], body: str) -> tuple[str, list[tuple[str, str, str]]]:
    """What stands before the first heading, and each heading's two fields with the text under it."""
    before, *rest = heading.split(body)
    texts = [_END.split(section)[0].strip() for section in rest[2::3]]
    return before.strip(), list(zip(rest[::3], rest[1::3], texts, strict=True))
