"""Ways to blame that read nothing. A method that does not beat them has found nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from moot.blame.evidence import Evidence
from moot.readers import Label
from moot.trace import Step, Trace

_SHORTLIST = 3


@dataclass(frozen=True, slots=True)
class Accuracy:
    """On one log: 0 or 1 for a method that names a step, and the exact chance for one that draws it."""

    agent: float
    step: float
    top_3: float
    within_1: float
    within_5: float

    @classmethod
    def of_ranking(cls, ranked: Sequence[Step], label: Label) -> Self:
        if not ranked:
            return cls(0.0, 0.0, 0.0, 0.0, 0.0)
        listed = any(step.index == label.step for step in ranked[:_SHORTLIST])
        return cls._of(ranked[:1], label, float(listed))

    @classmethod
    def of_draw(cls, pool: Sequence[Step], label: Label) -> Self:
        if not pool:
            return cls.of_ranking([], label)
        in_pool = any(step.index == label.step for step in pool)
        return cls._of(pool, label, in_pool * min(1.0, _SHORTLIST / len(pool)))

    @classmethod
    def _of(cls, picks: Sequence[Step], label: Label, top_3: float) -> Self:
        exact, within_1, within_5 = (fmean(abs(s.index - label.step) <= off for s in picks) for off in (0, 1, 5))
        return cls(fmean(step.agent == label.agent for step in picks), exact, top_3, within_1, within_5)


def _agent_steps(trace: Trace) -> Sequence[Step]:
    return Evidence(trace).agent_steps or trace.steps


def _after_opening(trace: Trace) -> Sequence[Step]:
    steps = _agent_steps(trace)
    return [step for step in steps if step.index > 0] or steps


BASELINES: dict[str, Callable[[Trace, Label], Accuracy]] = {
    "random-step": lambda trace, label: Accuracy.of_draw(trace.steps, label),
    "random-agent-step": lambda trace, label: Accuracy.of_draw(_agent_steps(trace), label),
    "first-agent-step": lambda trace, label: Accuracy.of_ranking(_after_opening(trace), label),
    "last-agent-step": lambda trace, label: Accuracy.of_ranking(_agent_steps(trace)[::-1], label),
}
"""By name. An agent's step is any that is no instruction, user's turn or tool's result; the first skips step 0."""
