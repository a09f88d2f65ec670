"""Requests from one agent to another that got no answer."""

import re
from collections.abc import Iterator

from moot.blame.evidence import Evidence, Role
from moot.blame.evidence.tokens import ends, prose
from moot.blame.patterns.hit import Detection
from moot.readers.transcript import addressee, folded
from moot.trace import Step

_REACH = 1500
_ASKS = re.compile(r"[?\uff1f]|\b(?:please|(?:can|could|would) you|i need)\b", re.IGNORECASE)
_PERSON = re.compile("^user$|human")
"""A handoff to a person normally ends the run."""
_POLITE = re.compile(", (?i:please|can you|could you)")
_CALLED = re.compile(
    r"(?:(?<!\w)@(?P<mention>[\w-]{2,60})|(?:^|(?<=[.!?] ))\**(?P<name>\w[\w -]{1,59})\**,"
    r"(?= (?:please|c(?:an|ould) you)))"
    r"(?P<rest>[^\n]{0,200})",
    re.MULTILINE | re.IGNORECASE,
)


def unanswered_requests(evidence: Evidence) -> Iterator[Detection]:
    """The agent asked never speaks again. Any later step of its counts as an answer."""
    speakers = [step for step in evidence.steps if evidence.roles[step.index] is not Role.SETUP]
    last_word = {_plain(step.agent): step.index for step in speakers if step.text.strip()}
    agents = {_plain(step.agent) for step in evidence.agent_steps}
    silent = set()
    for step in evidence.agent_steps:
        for name, words in _addressees(step, agents):
            asked = _plain(name)
            if asked in silent or _PERSON.search(asked) or last_word.get(asked, -1) >= step.index:
                continue
            if step.calls and _was_answered(evidence, step):
                continue
            silent.add(asked)
            ending = "the run ended there" if step.index == len(evidence.steps) - 1 else "it never answered"
            yield Detection(step, f"It asked {name}, and {ending}.", words)


def _addressees(step: Step, agents: set[str]) -> Iterator[tuple[str, str]]:
    """Whom the step asks for something: by the log's own field, or by name in its text."""
    if step.to:
        if step.kind == "tool_call" or _ASKS.search(step.text):
            yield step.to, ""
    elif len(agents) > 1 and ("@" in step.text or _POLITE.search(step.text)):
        for called in _CALLED.finditer(ends(prose(step.text), _REACH)):
            name = called["mention"] or called["name"]
            if _plain(name) in agents and _ASKS.search(called["rest"]):
                yield name, called[0][: len(name) + 2]


def _was_answered(evidence: Evidence, step: Step) -> bool:
    """Many logs keep a delegate's answer only as the call's result, or name the agent handed to in another way."""
    later, call = evidence.agent_steps[-1], next(filter(addressee, step.calls), step.calls[0])
    if call.name.startswith(("transfer", "handoff")):
        return later.index > step.index and (later.agent != step.agent or later.agent == "assistant")
    replies = evidence.replies.get(step.index, [])
    own = [reply for reply in replies if reply.call_id == call.id] or replies
    return any(evidence.words[reply.index] and not reply.error for reply in own[:1])


def _plain(name: str) -> str:
    return folded(name).removesuffix("agent")
