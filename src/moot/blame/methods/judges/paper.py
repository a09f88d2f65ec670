"""The four methods of Zhang et al., "Which Agent Causes Task Failures and When?" (ICML 2025)."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from annotated_types import Interval

from moot.blame.methods.judges.asking import JudgeAsker
from moot.blame.verdict import Suspect
from moot.trace import Step


def step_number(asker: JudgeAsker) -> Any:
    return Annotated[int, Interval(ge=0, le=len(asker.steps) - 1)]


async def all_at_once(asker: JudgeAsker) -> list[Suspect]:
    """One call on the whole log."""
    agents: Any = tuple(dict.fromkeys(step.agent for step in asker.steps))
    fields = (
        ("agent", Literal[agents], "The agent at fault."),
        ("step", step_number(asker), "The number of the step with the decisive error."),
    )
    answer = await asker.ask("all_at_once", fields, asker.steps)
    return [Suspect(answer.agent, answer.step, evidence=answer.reason)]


async def step_by_step(asker: JudgeAsker, candidates: Sequence[Step] | None = None) -> list[Suspect]:
    """Shows the log up to each step in turn, and stops at the first that is judged the error."""
    fields = (("is_error", bool, "Whether this step is the decisive error."),)
    for step in asker.steps if candidates is None else candidates:
        so_far = asker.steps[: step.index + 1]
        answer = await asker.ask("step_by_step", fields, so_far, weight=_favouring(step), cached=True, step=step)
        if answer.is_error:
            return [Suspect(step.agent, step.index, evidence=answer.reason)]
    return []


async def binary_search(asker: JudgeAsker) -> list[Suspect]:
    """Asks which half holds the error, until one step is left."""
    fields = (("half", Literal["first", "second"], "The half that holds the decisive error."),)
    left, reason = asker.steps, "It is the only step."
    while len(left) > 1:
        first, second = left[: (len(left) + 1) // 2], left[(len(left) + 1) // 2 :]
        answer = await asker.ask("binary_search", fields, left, first=first, second=second)
        left, reason = first if answer.half == "first" else second, answer.reason
    return [Suspect(left[0].agent, left[0].index, evidence=reason)]


async def hybrid(asker: JudgeAsker) -> list[Suspect]:
    """All at once names the agent, and step by step goes through its turns. If it finds none, the first stands."""
    (named,) = await all_at_once(asker)
    return await step_by_step(asker, [step for step in asker.steps if step.agent == named.agent]) or [named]


def _favouring(asked_about: Step) -> Any:
    return lambda step: 20 if step is asked_about else 1
