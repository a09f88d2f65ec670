"""What a call does to the world, going by the verb in its tool's name or at the head of its command."""

import re
from enum import Enum

from moot.blame.evidence.tokens import ends
from moot.trace import Step

_REACH = 400
_WRITTEN = re.compile(
    r"(?:<(?:action|execute\w*)>|<function=|^\W{0,3}action\W{0,3}:)\W{0,6}(\w*)", re.IGNORECASE | re.MULTILINE
)
_COMMAND = re.compile(r'(?:"(?:command|cmd|action)": ?"|```(?:bash|sh|shell)\n)(?:cd \S+ && )?(\w+)')
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Action(Enum):
    LOOKUP = (
        "browse cat check describe examine fetch find get glob grep head inspect list look lookup ls open query read "
        "retrieve scroll search show tail think view visit"
    )
    CHANGE = (
        "add apply book buy cancel commit create delete deploy edit insert merge modify patch pay post push put remove "
        "rename replace restart rm send set submit transfer update write"
    )
    OTHER = ""


_BY_VERB = {verb: action for action in Action for verb in action.value.split()}


def action_of(step: Step, *, answered: bool) -> Action | None:
    """None where the step only speaks. `answered` says that a tool's result followed it."""
    name = (step.tool or "") if step.kind == "tool_call" else written_action(step)
    if name is None and not (answered and "```" in step.text):
        return None
    if step.to:
        return Action.OTHER  # A handoff, whatever its verb.
    command = _COMMAND.search(step.text)
    verbs = _PIECE.findall(f"{command[1] if command else ''} {name or ''}")
    return next((_BY_VERB[verb] for verb in map(str.lower, verbs) if verb in _BY_VERB), Action.OTHER)


def written_action(step: Step) -> str | None:
    """The name of an action that a message spells out in its text, as agents without tool calls do."""
    found = _WRITTEN.search(ends(step.text, _REACH)) if step.kind == "message" else None
    return found[1] if found else None
