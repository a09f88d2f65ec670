"""Lays a log out for a judge: numbered steps, their text quoted, shortened by plan where it must be."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from moot.engine.prompts import quote
from moot.safety import clip
from moot.trace import Step

_LEAST_SHOWN = 60
_HEADER = 45
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    cut: frozenset[int]
    """The steps that were cut or left out."""


def one_string(text: str) -> str:
    return f" {quote(text)}"


def marked_lines(text: str) -> str:
    """Needs no escapes. Every line is marked, whatever broke it, so that none can pose as a step or as the question."""
    return "".join(f"\n>{line}" for line in _CONTROL.sub("\ufffd", text).splitlines())


def excerpt(
    steps: Sequence[Step],
    room: int,
    weight: Callable[[Step], float] = lambda step: 1,
    layout: Callable[[str], str] = one_string,
    shorten: Callable[[Step, int], str] = lambda step, most: clip(step.text, most),
) -> Excerpt:
    """The steps in about `room` characters. Heavier ones keep more: by default, their start and end.

    Where even a line for each does not fit, the lightest are left out, from the middle of the log first.
    """
    shown = list(steps)
    if sum(_HEADER + min(len(step.text), _LEAST_SHOWN) for step in steps) > room:
        middle = (steps[0].index + steps[-1].index) / 2
        shown.sort(key=lambda step: (-weight(step), -abs(step.index - middle)))
        shown = sorted(shown[: max(1, room // (2 * (_HEADER + _LEAST_SHOWN)))], key=lambda step: step.index)
    allowance = _allowance(shown, room - _HEADER * len(shown), weight)
    paragraphs, cut, expected = [], {step.index for step in steps}, steps[0].index
    for step in shown:
        if step.index > expected:
            paragraphs.append(f"(Steps {expected} to {step.index - 1} are left out.)")
        most = max(_LEAST_SHOWN, int(min(len(step.text), allowance * weight(step))))
        if len(step.text) <= most:
            cut.discard(step.index)
        expected = step.index + 1
        paragraphs.append(f"{_header(step)}:{layout(shorten(step, most))}")
    return Excerpt("\n\n".join(paragraphs), frozenset(cut))


def _header(step: Step) -> str:
    about = [f"Step {step.index}", quote(step.agent)]
    about += [f"to {quote(step.to)}"] if step.to else []
    about += [step.kind.replace("_", " ")] if step.kind != "message" else []
    return ", ".join([*about, "marked as an error"] if step.error else about)


def _allowance(steps: Sequence[Step], room: float, weight: Callable[[Step], float]) -> float:
    """The characters for each unit of weight at which the steps just fill the room. Short steps give back theirs."""
    weight_left = sum(map(weight, steps))
    for step in sorted(steps, key=lambda step: len(step.text) / weight(step)):
        if len(step.text) / weight(step) > room / weight_left:
            return room / weight_left
        room, weight_left = room - len(step.text), weight_left - weight(step)
    return float("inf")
