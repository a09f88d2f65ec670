"""Who said what to whom: the user's requests, the agents' own words, and the briefs between them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from moot.blame.evidence.actions import ActionKind
from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.roles import Role
from moot.blame.evidence.terms import stems, terms
from moot.blame.evidence.tokens import ends, prose
from moot.readers.transcript import folded
from moot.trace import Step, Trace

_ROUTING = stems(
    "transfer transferring hand handing handoff over pass passing back now next speaker route terminate agent"
)
_VOCATIVE = re.compile(r"@([\w-]+)|(?:^|(?<=[.!?] ))[*\- ]{0,4}([\w -]{1,40}?)\**[:,]", re.MULTILINE)
_LOOK_BACK = 40
_OPENING = 200
_SHORTEST_RELAY = 20


class Brief(NamedTuple):
    """What one agent told another before that one acted."""

    step: Step
    text: str
    addressed: bool
    """False where it is only the turn before."""
    alone: bool
    """The other is called as a tool, and so sees nothing else."""


def _addressees(text: str) -> dict[int, str]:
    """By place, whom it speaks to, as in "@ops" or "**Ops:**", and not only of."""
    return {found.start(): folded(found[1] or found[2]) for found in _VOCATIVE.finditer(text)}


class Dialogue:
    def __init__(self, trace: Trace, roles: Sequence[Role], calls: Mapping[int, list[Exchange]]) -> None:
        self._trace, self._roles, self._calls = trace, roles, calls
        task, steps = trace.task.strip(), trace.steps
        opening = next((step for step in steps if step.kind != "system"), None)
        self._posted = opening if opening and opening.kind == "message" and task in opening.text else None
        """The message of an agent that only posts the task."""
        self.work = [step for step in steps if roles[step.index] is Role.AGENT and step is not self._posted]
        self._names = _ROUTING.union(*(terms(agent) for agent in {step.agent for step in self.work}))

    def said(self, step: Step) -> str:
        """An agent's words, with the brief in any handoff, and without code or other calls."""
        handoffs = (each for each in self._calls.get(step.index, []) if each.kind is ActionKind.HANDOFF)
        briefs = (str(value) for each in handoffs for _, value in each.arguments)
        return "\n".join([ends(prose(step.speech)), *briefs]).strip()

    @cached_property
    def speeches(self) -> list[Step]:
        """The agents' steps that say more than who is next."""
        return [step for step in self.work if (text := self.said(step)) and not self._only_routes(text)]

    def speeches_after(self, at: int) -> list[Step]:
        return self.speeches[bisect_left(self.speeches, at + 1, key=lambda step: step.index) :]

    @cached_property
    def relays(self) -> set[int]:
        """The results and users' turns that only carry what an agent has said."""
        handoffs = {e.call.id for own in self._calls.values() for e in own if e.kind is ActionKind.HANDOFF}
        relays, latest = set(), list[str]()
        for step in self._trace.steps:
            if self._roles[step.index] is Role.AGENT:
                lines = (line.strip()[:_OPENING] for line in self.said(step).splitlines())
                latest = [line for line in lines if len(line) >= _SHORTEST_RELAY][-3:] or latest
            elif (step.call_id and step.call_id in handoffs) or any(line in step.text for line in latest):
                relays.add(step.index)
        return relays

    @cached_property
    def requests(self) -> list[Step]:
        """The user's own turns. A task that stands in none of them comes first, as step -1."""
        steps, task = self._trace.steps, self._trace.task.strip()
        turns = [s for s in steps if s.kind == "user" and self._roles[s.index] is not Role.TOOL]
        turns = list({s.text: s for s in reversed(turns) if s.index not in self.relays}.values())[::-1]
        if not task or any(task in step.text for step in turns):
            return turns
        return [Step(self._posted.index if self._posted else -1, "user", "user", task), *turns]

    @cached_property
    def is_chain(self) -> bool:
        """Whether each agent has one turn, and so most likely sees only the one before."""
        order = [agent for agent, _ in groupby(step.agent for step in self.work)]
        return len(order) - len(set(order)) <= (order[:1] == order[-1:])

    def briefs_to(self, step: Step) -> Iterator[Brief]:
        """What others told the agent of a step, latest first. The agent that got the task needs no brief."""
        if step.agent == self.work[0].agent:
            return
        at, name = bisect_left(self.work, step.index, key=lambda each: each.index), folded(step.agent)
        recent = [each for each in reversed(self.work[max(0, at - _LOOK_BACK) : at]) if each.agent != step.agent]
        if handoffs := [each for each in recent if self._hands_to(each, step)]:
            yield from filter(None, (self._handed(each, step) for each in handoffs))
            return
        spoken = [each for each in recent if not self._only_routes(self.said(each))]
        named = [each for each in spoken if name in folded(self.said(each))]
        if self.is_chain and spoken and spoken[0] not in named:
            named = [each for each in named if name in _addressees(self.said(each)).values()]
        yield from (Brief(each, self.said(each), bool(named), False) for each in named or spoken[:1])

    def part_for(self, agent: str, text: str) -> str:
        """Of a plan that speaks to several agents in turn, what it says to this one. Of any other text, all."""
        team = {folded(step.agent) for step in self.work}
        marks = [(start, name) for start, name in _addressees(text).items() if name in team]
        spans = pairwise([*marks, (len(text), "")])
        return "\n".join(text[start:end] for (start, name), (end, _) in spans if name == folded(agent)) or text

    def _hands_to(self, handoff: Step, to: Step) -> bool:
        name = folded(to.agent)
        if handoff.to:
            return name.startswith(folded(handoff.to)[: len(name)])
        calls = (each for each in self._calls.get(handoff.index, []) if each.kind is ActionKind.HANDOFF)
        return any(name in folded(str(each.call)) or (each.result and each.result.index > to.index) for each in calls)

    def _handed(self, handoff: Step, to: Step) -> Brief | None:
        """The words may stand in a message of their own, just before a bare handoff."""
        alone = any(each.result and each.result.index > to.index for each in self._calls.get(handoff.index, []))
        before = self._trace.steps[max(0, handoff.index - 1)]
        leads_in = before.kind == "message" and before.agent == handoff.agent and before is not handoff
        parts = [each for each in [handoff, *[before] * leads_in] if not self._only_routes(self.said(each))]
        parts = parts[:1] if alone else parts
        return Brief(parts[0], "\n".join(map(self.said, parts)), True, alone) if parts else None

    def _only_routes(self, text: str) -> bool:
        return len(text) < _OPENING and terms(text) <= self._names and not any(map(str.isdigit, text))
