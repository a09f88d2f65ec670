"""What a call does to the world, going by the verb in its tool's name or at the head of its command."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from moot.blame.evidence.tokens import ends
from moot.readers.transcript import addressee, folded
from moot.readers.values import mapping, text
from moot.trace import Step, ToolCall

_REACH = 400
_WRITTEN = re.compile(
    r"(?:<(?:action|execute\w*)>|<function=|^\W{0,3}action\W{0,3}:)\W{0,6}(\w*)", re.IGNORECASE | re.MULTILINE
)
_WRITTEN_COMMAND = re.compile(r'(?:"(?:command|cmd|action)": ?"|```(?:bash|sh|shell)\n)(.*)')
_PROGRAM = re.compile(r"(?:cd \S+ && )?(\w*)")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class ActionKind(Enum):
    LOOKUP = (
        "browse cat check describe examine fetch find get glob grep head inspect list look lookup ls open query read "
        "retrieve scroll search show tail think view visit"
    )
    CHANGE = (
        "add apply book buy cancel commit create delete deploy edit insert merge modify patch pay post push put remove "
        "rename replace restart rm send set submit transfer update write"
    )
    OTHER = ""


_BY_VERB = {verb: kind for kind in ActionKind for verb in kind.value.split()}


class AgentAction(NamedTuple):
    step: Step
    call: ToolCall | None
    """None where the agent wrote the action, or the code to run, in its message."""
    kind: ActionKind


def actions_of(step: Step, *, answered: bool) -> Iterator[AgentAction]:
    """One for each call. `answered` says that a tool's result followed the step."""
    for call in step.calls:
        hands_off = step.to and (len(step.calls) == 1 or addressee(call))
        command = argument(call, "command", "cmd", "action") if mapping(call.arguments) else _written_command(step)
        yield AgentAction(step, call, ActionKind.OTHER if hands_off else _kind(command or "", call.name))
    if not step.calls and ((name := written_action(step)) is not None or (answered and "```" in step.text)):
        yield AgentAction(step, None, ActionKind.OTHER if step.to else _kind(_written_command(step), name or ""))


def argument(call: ToolCall, *names: str) -> str | None:
    """The first of these that the call has, in any spelling. Some tracers wrap all arguments in one object."""
    given = mapping(call.arguments)
    named = {folded(key): value for holder in (*given.values(), given) for key, value in mapping(holder).items()}
    return next((text(named[name]) for name in names if name in named), None)


def _written_command(step: Step) -> str:
    return found[1] if (found := _WRITTEN_COMMAND.search(step.speech)) else ""


def _kind(command: str, name: str) -> ActionKind:
    verbs = _PIECE.findall(f"{_PROGRAM.findall(command[:_REACH])[0]} {name}")
    return next((_BY_VERB[verb] for verb in map(str.lower, verbs) if verb in _BY_VERB), ActionKind.OTHER)


def written_action(step: Step) -> str | None:
    """The name of an action that a message spells out in its text, as agents without tool calls do."""
    found = _WRITTEN.search(ends(step.text, _REACH)) if step.kind == "message" else None
    return found[1] if found else None
