"""Agents that undo each other's edits, as far as the arguments of their calls show it."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.actions import argument
from moot.blame.patterns.hit import Detection
from moot.trace import Step, ToolCall

_TARGETS = ("filepath", "path", "file", "filename", "targetfile", "notebookpath", "key")
_OLD = ("oldstring", "oldstr", "oldtext", "old", "search", "find")
_NEW = ("newstring", "newstr", "newtext", "new", "replace", "content", "contents", "filetext", "text", "value")
_RECENT = 20


class FileEdit(NamedTuple):
    step: Step
    call: ToolCall
    target: str
    old: str | None
    """What it replaced. None where it wrote the whole, and the log does not show what was there."""
    new: str
    whole: bool


def undone_edits(evidence: Evidence) -> Iterator[Detection]:
    """An edit that puts back exactly what another agent's edit had replaced."""
    history: dict[str, deque[FileEdit]] = defaultdict(lambda: deque(maxlen=_RECENT))
    for edit in _edits(evidence):
        earlier = history[edit.target]
        if edit.whole and earlier and earlier[-1].whole:
            edit = edit._replace(old=earlier[-1].new)
        if undone := next((other for other in reversed(earlier) if _undoes(edit, other)), None):
            what = f"It put back what {undone.step.agent} had changed in {edit.target} at step {undone.step.index}."
            yield Detection(edit.step, what, str(edit.call))
        earlier.append(edit)


def _undoes(edit: FileEdit, other: FileEdit) -> bool:
    """The second edit may quote more of the lines around the change than the first did, or fewer."""
    if edit.step.agent == other.step.agent or edit.old is None or other.old is None or edit.old == edit.new:
        return False
    if other.new and other.new in edit.old and edit.old.replace(other.new, other.old, 1) == edit.new:
        return True
    return edit.old in other.new and other.new.replace(edit.old, edit.new, 1) == other.old


def _edits(evidence: Evidence) -> Iterator[FileEdit]:
    for step, call, kind in evidence.successful(evidence.tool_errors):
        if call and kind is not ActionKind.LOOKUP:
            target, old, new = (argument(call, *names) for names in (_TARGETS, _OLD, _NEW))
            if target and new is not None:
                yield FileEdit(step, call, target, old, new, whole=old is None)
