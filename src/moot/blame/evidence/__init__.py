"""What can be read off a trace without a model, in time linear in its length."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from moot.blame.evidence.actions import ActionKind, AgentAction, actions_of
from moot.blame.evidence.constraints import Constraint, constraints_in
from moot.blame.evidence.dialogue import Dialogue
from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.failures import Failure, error_in, find_failures
from moot.blame.evidence.mentions import Mentions
from moot.blame.evidence.moves import find_moves
from moot.blame.evidence.provenance import Provenance
from moot.blame.evidence.records import Records
from moot.blame.evidence.repeats import find_repeats
from moot.blame.evidence.roles import Role, infer_roles
from moot.blame.evidence.tokens import Words, words_in
from moot.blame.evidence.wording import Cue, cues_in
from moot.readers.calls import with_calls
from moot.readers.transcript import folded
from moot.readers.values import Json
from moot.trace import Step, Trace

__all__ = ["TASK_WORDS", "ActionKind", "AgentAction", "Cue", "Evidence", "Failure", "Provenance", "Role", "Words"]

TASK_WORDS = 5
"""With fewer words, an opening is a greeting and does not tell one task from another."""
_RESTATED = 0.8
_SHORT_TALK = 1500


class Evidence:
    """The analyses of one trace, each made when first asked for. Lists have one entry for each step."""

    def __init__(self, trace: Trace) -> None:
        self.trace = with_calls(trace)
        self.steps = self.trace.steps

    @cached_property
    def roles(self) -> list[Role]:
        return infer_roles(self.steps)

    @cached_property
    def agent_steps(self) -> list[Step]:
        """The steps that agents took, as against instructions, users and tools."""
        return [step for step in self.steps if self.roles[step.index] is Role.AGENT]

    @cached_property
    def words(self) -> list[Words]:
        return [words_in(step.text) for step in self.steps]

    @cached_property
    def provenance(self) -> Provenance:
        return Provenance(self.trace, self.roles, self.words)

    @cached_property
    def failures(self) -> list[Failure]:
        return find_failures(self.steps, self.roles, self.causes)

    @cached_property
    def tool_errors(self) -> list[Failure]:
        """The failures that a tool reported, without results that were only empty."""
        return [failure for failure in self.failures if not failure.empty and failure.step in self.causes]

    @cached_property
    def causes(self) -> dict[int, int]:
        """For each tool's result, the step that made its call. Where it names no call, the last step of an agent."""
        calls, causes, latest = self.trace.answered_calls(), {}, None
        for at, role in enumerate(self.roles):
            latest = at if role is Role.AGENT else latest
            if role is Role.TOOL and latest is not None:
                causes[at] = calls[at][0].index if at in calls else latest
        return causes

    @cached_property
    def replies(self) -> dict[int, list[Step]]:
        """For each step that calls tools, their results, and for each message to an agent, that agent's next step."""
        replies, next_step = dict[int, list[Step]](), dict[str | None, Step]()
        for result, cause in self.causes.items():
            replies.setdefault(cause, []).append(self.steps[result])
        for step in reversed(self.agent_steps):
            if step.to in next_step:
                replies.setdefault(step.index, [next_step[step.to]])
            next_step[step.agent] = step
        return replies

    @cached_property
    def repeats(self) -> dict[int, int]:
        """For each step that says again what its agent has said, the step that said it first."""
        return find_repeats(self.agent_steps, self.words)

    @cached_property
    def actions(self) -> dict[int, list[AgentAction]]:
        """For each step that calls tools or runs code, all that it does."""
        results, team = defaultdict(list), {folded(step.agent) for step in self.agent_steps}
        for result, cause in self.causes.items():
            results[cause].append(self.steps[result])
        actions = {}
        follower: Step | None = None
        message: Step | None = None
        other: Step | None = None
        for step in reversed(self.agent_steps):
            speaker = message if message and message.agent != step.agent else other
            if found := [*actions_of(step, results[step.index], team, follower, speaker)]:
                actions[step.index] = found
            follower = step
            if step.kind == "message" and step.text.strip():
                message, other = step, speaker
        return dict(reversed(actions.items()))

    @cached_property
    def exchanges(self) -> list[Exchange]:
        """Every typed call, in order."""
        results: dict[str | None, Step] = {step.call_id: step for step in self.steps if step.call_id}
        errors = {self.steps[failure.step].call_id: failure for failure in self.tool_errors}
        for step in self.steps:
            for each in step.results:
                own = replace(step, agent=each.tool or step.agent, text=each.text, error=each.error)
                results[each.call_id] = own
                errors.pop(each.call_id, None)
                if (sign := error_in(own, Role.TOOL)) is not None:
                    errors[each.call_id] = Failure(own.index, self.causes.get(own.index, own.index), sign, False, None)
        actions = (action for own in self.actions.values() for action in own)
        return [
            Exchange.of(step, call, kind, results.get(call.id or ""), errors.get(call.id or ""))
            for step, call, kind in actions
            if call
        ]

    @cached_property
    def calls_at(self) -> dict[int, list[Exchange]]:
        calls = dict[int, list[Exchange]]()
        for exchange in self.exchanges:
            calls.setdefault(exchange.step.index, []).append(exchange)
        return calls

    @cached_property
    def is_typed(self) -> bool:
        """Whether the log shows what agents passed to tools and got back. If not, they may know more than it shows."""
        return any(each.result and each.arguments and each.kind is not ActionKind.HANDOFF for each in self.exchanges)

    @cached_property
    def is_complete(self) -> bool:
        """Whether it shows all that the agents drew on: it is typed, or is short talk with no tool behind it."""
        only_talk = all(each.kind is ActionKind.HANDOFF for own in self.actions.values() for each in own)
        return self.is_typed or (only_talk and all(len(step.text) < _SHORT_TALK for step in self.dialogue.work))

    @cached_property
    def dialogue(self) -> Dialogue:
        return Dialogue(self.trace, self.roles, self.calls_at)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.steps, self.dialogue, self.calls_at)

    @cached_property
    def constraints(self) -> list[Constraint]:
        return constraints_in(self.dialogue.requests)

    @cached_property
    def records(self) -> Records:
        return Records(self.exchanges)

    def behind(self, result: int) -> list[AgentAction]:
        """The call that a result answers. Where it names none, all the actions of the step that led to it."""
        actions, call_id = self.actions.get(self.causes.get(result, result), []), self.steps[result].call_id
        return [each for each in actions if each.call and each.call.id == call_id] or actions

    def successful(self, failures: Iterable[Failure]) -> list[AgentAction]:
        """The actions that led to none of the failures. A call with no result of its own fails with its step."""
        failed = {failure.step: failure.cause for failure in failures}
        worked = {self.steps[result].call_id for result in self.causes if result not in failed}
        doubtful = set(failed.values())
        actions = (action for own in self.actions.values() for action in own)
        return [each for each in actions if each.step.index not in doubtful or (each.call and each.call.id in worked)]

    @cached_property
    def moves(self) -> dict[int, Json]:
        """Each agent's step as JSON, where the run is a game of such moves. Else empty."""
        return {} if Role.TOOL in self.roles or Role.USER in self.roles else find_moves(self.agent_steps)

    @cached_property
    def cues(self) -> dict[int, dict[Cue, str]]:
        """For each step of an agent or a user, what its wording admits, and in which words."""
        speakers = (Role.AGENT, Role.USER)
        return {step.index: cues_in(step.text) for step in self.steps if self.roles[step.index] in speakers}

    @cached_property
    def own_work(self) -> list[Step]:
        """The agents' steps, without an opening one that only sets out the task."""
        if not self.agent_steps or self.moves:
            return self.agent_steps
        first, task = self.agent_steps[0], words_in(self.trace.task)
        restates = len(task) >= TASK_WORDS and len(task & self.words[first.index]) > _RESTATED * len(task)
        return self.agent_steps[1:] if restates or (first.index == 0 and not task) else self.agent_steps
