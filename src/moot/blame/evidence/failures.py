"""Errors in a trace: which step caused each, and whether it was put right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from moot.blame.evidence.roles import Role
from moot.blame.evidence.tokens import ends, prose
from moot.trace import Step

_REACH = 400
"""A failed result says so at its start or its end. Further in, an error is only what the text is about."""

_ERROR = re.compile(
    r"""traceback\ \(most|^\W{0,4}(?:[\w.]{0,60}(?:error|exception)|fatal|failed|failure)(?:\ \d+)?\W?[:\n]
      | (?:exit|return).?(?:code|status)\W{1,4}[1-9]|"(?:error|exception)":\ ?(?!null|false|"")["{t]
      | "status":\ ?"(?:error|fail)|\b(?:error|status|http)\W{1,3}[45]\d\d\b|\b[1-9]\d*\ failed\b
      | (?:command|file|page|404)\ not\ found|no\ such\ file|(?:permission|access)\ denied|timed\ out""",
    re.MULTILINE | re.VERBOSE,
)
_EMPTY = re.compile(
    r"(?:\A|output\W{0,2}:|result\W{0,2}:)\s*+(?:\[\]|\{\})?\s*+\Z"
    r"|\b(?:no|0) (?:results?|rows|match(?:es)?|records|data)\b"
)


@dataclass(frozen=True, slots=True)
class Failure:
    step: int
    """The step that shows the failure."""
    cause: int
    """The agent's step that led to it: the same one, where the agent reports its own failure."""
    sign: str
    """The words that show it. Empty where the source marks the step as failed, or the result is blank."""
    empty: bool
    """Nothing went wrong, but nothing came back."""
    repaired_at: int | None
    """The next step at which the same tool or agent worked."""


def find_failures(steps: Sequence[Step], roles: Sequence[Role]) -> list[Failure]:
    causes = find_causes(steps, roles)
    failures = []
    next_success: dict[str, int] = {}
    for step in reversed(steps):
        role = roles[step.index]
        if role not in (Role.AGENT, Role.TOOL) or (step.kind == "tool_call" and not step.error):
            continue
        text = ends(step.text if role is Role.TOOL else prose(step.text), _REACH).lower()
        # A stack trace names its error last.
        *_, error = None, *(_ERROR.finditer(text) if step.kind != "move" else ())
        nothing = _EMPTY.search(text) if role is Role.TOOL and len(text) < _REACH else None
        source = step.tool or step.agent
        if found := step.error or error or nothing:
            sign = "" if found is True else found[0].strip()
            cause = causes.get(step.index, step.index)
            failures.append(Failure(step.index, cause, sign, found is nothing, next_success.get(source)))
        else:
            next_success[source] = step.index
    return failures[::-1]


def find_causes(steps: Sequence[Step], roles: Sequence[Role]) -> dict[int, int]:
    """For each tool's result, the agent's step that asked for it."""
    causes = {}
    last_call: dict[str | None, int] = {}
    latest = None
    for step in steps:
        if roles[step.index] is Role.AGENT:
            latest = step.index
            if step.tool:
                last_call[step.tool] = latest
        elif roles[step.index] is Role.TOOL and latest is not None:
            causes[step.index] = last_call.pop(step.tool, latest)
    return causes
