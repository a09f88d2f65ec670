"""Chooses what to cut from a condensed log that is still too long: first the lines that say least that is new."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import fmean

from moot.safety import clip
from moot.trace import Step

CUT = "[…]"
_LEAST_PART = 100


class Cutter:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._news: list[list[float]] = []
        """For each line of each step, the share of its pairs of words that no earlier line has."""
        seen = set[tuple[str, str]]()
        for step in steps:
            self._news.append([])
            for line in step.text.splitlines():
                pairs = set(pairwise(["", *re.findall(r"\w+", line.lower())]))
                # The 2 ranks a line of a word or two, such as a menu's, below a sentence.
                self._news[-1].append(len(pairs - seen) / (len(pairs) + 2))
                seen |= pairs

    def weight(self, step: Step) -> float:
        """The opening, the ending and what agents did are cut last. Late steps mostly build on early ones."""
        count = len(self._news)
        if step.index < 2 or step.index >= count - 2 or _is_action(step):
            return 4
        return (0.3 + fmean(self._news[step.index] or [0])) * (2 - step.index / count)

    def shorten(self, step: Step, most: int) -> str:
        """Keeps the first line, which tends to say what was done, and then the newest that fit."""
        lines, news = step.text.splitlines(), self._news[step.index]
        if len(step.text) <= most or _is_action(step):
            return clip(step.text, most)
        kept = {0: clip(lines[0], most if len(lines) == 1 else most // 2)}
        left = most - len(kept[0])
        for place in sorted(range(1, len(lines)), key=lambda place: -news[place]):
            if len(lines[place]) + len(CUT) < left or left >= _LEAST_PART:
                kept[place] = clip(lines[place], left)
                left -= len(kept[place]) + len(CUT)
        runs = groupby(range(len(lines)), key=kept.__contains__)
        return "".join("".join(f"\n{kept[at]}" for at in run) if shown else f" {CUT}" for shown, run in runs)[1:]


def _is_action(step: Step) -> bool:
    return bool(step.calls) or "```" in step.text
