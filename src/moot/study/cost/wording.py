"""An estimate in words."""

import math
from collections.abc import Callable

from moot.measures.wording import counted, dollars
from moot.study.cost.dry_run import WorkEstimate
from moot.study.cost.estimate import StudyEstimate
from moot.study.cost.sizes import Range

_TIME_UNITS = (("days", 86_400), ("h", 3600), ("min", 60))


def summary(estimate: StudyEstimate) -> str:
    size = f"{estimate.episodes_to_play:,} of {estimate.episodes:,} episodes are to be played"
    if not estimate.models:
        return f"{size}, with no model call by Moot."
    calls = sum((model.calls for model in estimate.models), Range())
    return (
        f"{size}: {span(calls, count)} calls, cost {cost(estimate.dollars, estimate.likely_cost)}, "
        f"time {span(estimate.seconds, duration)}."
    )


def work_summary(estimate: WorkEstimate) -> str:
    if not estimate.models:
        return "No model call is needed."
    total, size = estimate.total, counted(estimate.size, estimate.unit.removesuffix("s"))
    return f"For {size}: {span(total.calls, count)} calls, cost {cost(total.dollars, total.likely_cost)}."


def cost(bounds: Range | None, likely: float | None) -> str:
    return span(bounds, dollars) + (f" (likely {dollars(likely)})" if likely else "")


def span(span: Range | None, words: Callable[[float], str]) -> str:
    return "unknown" if span is None else " to ".join(dict.fromkeys((words(span.low), words(span.high))))


def count(number: float) -> str:
    if number >= 1e6:
        return f"{number / 1e6:,.1f}M"
    return f"{number / 1e3:.0f}k" if number >= 1e5 else f"{number:,.0f}"


def duration(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _TIME_UNITS if seconds >= 2 * size), ("s", 1))
    return f"{math.ceil(seconds / size):,} {unit}"
