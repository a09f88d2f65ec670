"""What can be read off a trace without a model, in time linear in its length."""

from collections.abc import Iterable
from functools import cached_property

from moot.blame.evidence.actions import ActionKind, AgentAction, actions_of
from moot.blame.evidence.failures import Failure, find_failures
from moot.blame.evidence.moves import find_moves
from moot.blame.evidence.provenance import Provenance
from moot.blame.evidence.repeats import find_repeats
from moot.blame.evidence.roles import Role, infer_roles
from moot.blame.evidence.tokens import Words, words_in
from moot.blame.evidence.wording import Cue, cues_in
from moot.readers.calls import with_calls
from moot.readers.values import Json
from moot.trace import Step, Trace

__all__ = ["TASK_WORDS", "ActionKind", "AgentAction", "Cue", "Evidence", "Failure", "Provenance", "Role", "Words"]

TASK_WORDS = 5
"""With fewer words, an opening is a greeting and does not tell one task from another."""
_RESTATED = 0.8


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
        answered = set(self.causes.values())
        return {s.index: found for s in self.agent_steps if (found := [*actions_of(s, answered=s.index in answered)])}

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
