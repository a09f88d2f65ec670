"""Prints what a study will take."""

import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from moot.cli.terminal import dollars, emit, say, table
from moot.study.cost.estimate import ModelEstimate, StudyEstimate
from moot.study.cost.forecast import REASONING_TOKENS, Range

_COUNTS = ("calls", "input_tokens", "output_tokens")
_TIME_UNITS = (("days", 86_400), ("h", 3600), ("min", 60))


def print_estimate(estimate: StudyEstimate, store: Path) -> None:
    if estimate.models:
        headers = ("Model", "Episodes", "Calls", "Tokens in", "Tokens out", "Cost", "Time")
        table(headers, map(_row, estimate.models), title="Still to play")
    say(summary(estimate))
    if estimate.spent:
        say(f"{store} has spent {dollars(estimate.spent)} so far.")
    if bought := estimate.seeds_bought:
        wanted = estimate.seeds_to_play
        enough = "covers them all" if bought.low >= wanted else "may not" if bought.high >= wanted else "does not"
        say(
            f"A budget of {dollars(estimate.budget)} buys {_span(bought, _count)} {'more ' if estimate.spent else ''}"
            f"seeds. The study needs {wanted:,}, so it {enough}{'' if bought.low >= wanted else ' cover them all'}."
        )
    if unpriced := [model.model for model in estimate.models if model.dollars is None]:
        say(f'Give input_price and output_price under [models."{unpriced[0]}"] to see its cost.', "yellow")
    if guessed := [model.model for model in estimate.models if model.basis == "scripted play"]:
        say(
            f"Sizes for {', '.join(guessed)} come from the prompts of scripted play, and the high end allows a model "
            f"that may reason {REASONING_TOKENS:,} tokens a call for it. Play one seed (--set seeds=1) to narrow them."
        )
    if measured := [model.model for model in estimate.models if model.basis != "scripted play"]:
        say(f"Sizes for {', '.join(measured)} use what {store} has measured.")
    say("No call was made.")


def summary(estimate: StudyEstimate) -> str:
    size = f"{estimate.episodes_to_play:,} of {estimate.episodes:,} episodes are to be played"
    if not estimate.models:
        return f"{size}, with no model call by Moot."
    calls = sum((model.calls for model in estimate.models), Range())
    return (
        f"{size}: {_span(calls, _count)} calls, cost {_span(estimate.dollars, dollars)}, "
        f"time {_span(estimate.seconds, _time)}."
    )


def emit_estimate(estimate: StudyEstimate) -> None:
    for model in estimate.models:
        emit({"type": "model", **_record(model)})
    emit({"type": "study", **{name: value for name, value in _record(estimate).items() if name != "models"}})


def _record(estimate: StudyEstimate | ModelEstimate) -> dict[str, Any]:
    record = asdict(estimate)
    for name in (*_COUNTS, "seeds_bought"):
        if span := record.get(name):
            record[name] = {end: round(value) for end, value in span.items()}
    record["cost"] = record.pop("dollars")
    return record


def _row(model: ModelEstimate) -> tuple[str, ...]:
    counts = (_span(getattr(model, name), _count) for name in _COUNTS)
    return model.model, f"{model.episodes:,}", *counts, _span(model.dollars, dollars), _span(model.seconds, _time)


def _span(span: Range | None, words: Callable[[float], str]) -> str:
    return "unknown" if span is None else " to ".join(dict.fromkeys((words(span.low), words(span.high))))


def _count(number: float) -> str:
    if number >= 1e6:
        return f"{number / 1e6:,.1f}M"
    return f"{number / 1e3:.0f}k" if number >= 1e5 else f"{number:,.0f}"


def _time(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _TIME_UNITS if seconds >= 2 * size), ("s", 1))
    return f"{math.ceil(seconds / size):,} {unit}"
