"""Moot's own judge: trace back from the wrong result, then test the suspects. Two questions, at most four calls."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import Annotated, Any

from annotated_types import Len

from moot.blame.methods.judges.asking import JudgeAsker
from moot.blame.methods.judges.paper import step_number
from moot.blame.verdict import Suspect
from moot.masking import mask_secrets
from moot.trace import Step

_TRACING_ROOM, _TESTING_ROOM = 48_000, 24_000
_MOST_CANDIDATES, _MOST_TESTED, _MOST_STRETCHES = 3, 4, 40


async def trace_back(asker: JudgeAsker, shortlist: Sequence[Suspect], caveats: list[str]) -> list[Suspect]:
    steps, number = asker.steps, step_number(asker)
    hinted = [suspect.step for suspect in shortlist]
    numbers: Any = Annotated[list[number], Len(1, _MOST_CANDIDATES)]  # type: ignore[valid-type]
    traced = await asker.ask(
        "trace_back",
        (("suspects", numbers, "The numbers of the steps most likely to be the decisive error, best first."),),
        steps,
        room=_TRACING_ROOM,
        weight=_near(hinted, steps, 3),
        stretches=_stretches(steps),
        hinted=sorted(hinted),
    )
    suspects = list(dict.fromkeys([*traced.suspects, *hinted]))[:_MOST_TESTED]
    fields = (
        ("step", number, "The number of the step with the decisive error."),
        ("quote", str, "A few words copied exactly from that step, which show the error."),
    )
    tested = await asker.ask(
        "test_suspects",
        fields,
        steps,
        room=_TESTING_ROOM,
        weight=_near(suspects, steps, 25),
        suspects=[steps[index] for index in sorted(suspects)],
        tracing=mask_secrets(traced.reason)[:2000],
    )
    quoted = " ".join(tested.quote.split())
    if quoted not in " ".join(steps[tested.step].text.split()):
        quoted = ""
        caveats.append("The judge's quotation is not in that step, so it was dropped. Treat the verdict with care.")
    others = [
        Suspect(steps[index].agent, index, evidence="The judge also traced the result here.")
        for index in dict.fromkeys(traced.suspects)
        if index != tested.step
    ]
    return [Suspect(steps[tested.step].agent, tested.step, evidence=tested.reason, quote=quoted), *others]


def _near(suspects: Collection[int], steps: Sequence[Step], emphasis: float) -> Callable[[Step], float]:
    """Suspects are shown most fully, then their neighbours, the task and the result."""

    def weight(step: Step) -> float:
        if step.index in suspects:
            return emphasis
        is_close = step.index in (0, len(steps) - 1) or any(abs(step.index - index) == 1 for index in suspects)
        return max(2, emphasis / 3) if is_close else 1

    return weight


def _stretches(steps: Sequence[Step]) -> list[tuple[str, int, int]]:
    """Who held the floor from which step to which. A tool's result belongs to whoever called it."""
    owners: list[tuple[str, int]] = []
    for step in steps:
        owners.append((owners[-1][0] if owners and step.kind == "tool_result" else step.agent, step.index))
    runs = [(agent, [index for _, index in run]) for agent, run in groupby(owners, key=lambda owner: owner[0])]
    return [(agent, run[0], run[-1]) for agent, run in runs] if len(runs) <= _MOST_STRETCHES else []
