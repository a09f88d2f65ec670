"""What a call does to the world, going by the verb in its tool's name or at the head of its command."""

import re
from collections.abc import Collection, Iterator, Sequence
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
_SENTENCE = re.compile(r"[A-Z]\S* (?:\S+ ){5}")
_PROGRAM = re.compile(r"(?:cd \S+ && )?(\w*)")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class ActionKind(Enum):
    LOOKUP = (
        "browse calculate calculator cat check compare compute convert count describe estimate examine fetch find get "
        "glob grep head inspect list look lookup ls open poll query read retrieve scroll search show tail view visit"
    )
    CHANGE = (
        "add apply approve assign book buy cancel charge commit create delete deploy edit grant insert merge modify "
        "notify patch pay place post publish push put remove rename replace reserve restart revoke rm save send set "
        "submit transfer update upload write"
    )
    HANDOFF = "-"
    OTHER = ""


_INFORMATION = {"status", "details", "info", "history", "stats", "availability", "balance", "forecast", "policy"}
_BY_VERB = {verb: kind for kind in ActionKind for verb in kind.value.split()}


class AgentAction(NamedTuple):
    step: Step
    call: ToolCall | None
    """None where the agent wrote the action, or the code to run, in its message."""
    kind: ActionKind


def actions_of(
    step: Step, replies: Sequence[Step], team: Collection[str], follower: Step | None, speaker: Step | None
) -> Iterator[AgentAction]:
    """One for each call.

    `replies` are the results that followed the step, and `team` has the agents' folded names. `follower` is the next
    step of any agent, and `speaker` the next message of another agent.
    """
    follower = follower if follower and follower.agent != step.agent else None
    for call in step.calls:
        command = argument(call, "command", "cmd", "action") if mapping(call.arguments) else _written_command(step)
        own = [each for each in replies if call.id in each.call_ids] or replies
        hands_off = _hands_off(step, call, replies, team) or (not command and _delegates(call, own, speaker))
        kind = _kind(command or "", call.name)
        if hands_off or (kind is not ActionKind.LOOKUP and _names(call, follower)):
            kind = ActionKind.HANDOFF
        is_note = kind is ActionKind.OTHER and not command and _is_note(call, replies)
        yield AgentAction(step, call, ActionKind.LOOKUP if is_note else kind)
    if not step.calls and ((name := written_action(step)) is not None or (replies and "```" in step.text)):
        yield AgentAction(step, None, ActionKind.OTHER if step.to else _kind(_written_command(step), name or ""))


def _hands_off(step: Step, call: ToolCall, replies: Sequence[Step], team: Collection[str]) -> bool:
    """Some logs give every message an addressee, and `transfer_to_savings(amount)` is no handoff either."""
    if call.arguments is None and "```" in step.text:
        return False
    given, others = mapping(call.arguments), {*team} - {folded(step.agent)}
    if named := addressee(call):
        return folded(named) in team or all(isinstance(each, str) for each in given.values())
    if folded(call.name) in others or folded(argument(call, "to", "agent", "recipient") or "") in others:
        return True
    if not step.to or len(step.calls) > 1:
        return False
    is_named = folded(step.to).removesuffix("agent") in folded(call.name)
    return is_named or all(each.index > step.index + 1 for each in replies)


def _names(call: ToolCall, follower: Step | None) -> bool:
    """The call has the name of the agent who then takes over, and otherwise only words."""
    given = list(mapping(call.arguments).values())
    if not follower or not all(isinstance(each, str) for each in given):
        return False
    return any(folded(each[:_REACH]) == folded(follower.agent) for each in given)


def _delegates(call: ToolCall, replies: Sequence[Step], speaker: Step | None) -> bool:
    """An agent that is called as a tool speaks before the call returns, and bears its name or gives its result."""
    if not (speaker and replies and speaker.index < replies[0].index):
        return False
    return folded(speaker.agent) in folded(call.name) or speaker.text[:_REACH].strip() in replies[0].text


def _is_note(call: ToolCall, replies: Sequence[Step]) -> bool:
    """A single text that gets no answer is the agent thinking aloud."""
    given = list(mapping(call.arguments).values())
    blank = bool(replies) and not any(reply.text.strip() for reply in replies)
    return blank and len(given) == 1 and isinstance(given[0], str) and _SENTENCE.match(given[0]) is not None


def argument(call: ToolCall, *names: str) -> str | None:
    """The first of these that the call has, in any spelling. Some tracers wrap all arguments in one object."""
    given = mapping(call.arguments)
    named = {folded(key): value for holder in (*given.values(), given) for key, value in mapping(holder).items()}
    return next((text(named[name]) for name in names if name in named), None)


def _written_command(step: Step) -> str:
    return found[1] if (found := _WRITTEN_COMMAND.search(step.speech)) else ""


def _kind(command: str, name: str) -> ActionKind:
    verbs = [each.lower() for each in _PIECE.findall(f"{_PROGRAM.findall(command[:_REACH])[0]} {name}")]
    unnamed = ActionKind.LOOKUP if verbs and verbs[-1] in _INFORMATION else ActionKind.OTHER
    return next((_BY_VERB[verb] for verb in verbs if verb in _BY_VERB), unnamed)


def written_action(step: Step) -> str | None:
    """The name of an action that a message spells out in its text, as agents without tool calls do."""
    found = _WRITTEN.search(ends(step.text, _REACH)) if step.kind == "message" else None
    return found[1] if found else None
