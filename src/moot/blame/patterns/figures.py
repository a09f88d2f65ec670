"""Figures in an answer that nothing in the run gave, and that no simple arithmetic leads to."""

from collections.abc import Iterator
from itertools import islice

from moot.blame.evidence import Evidence
from moot.blame.evidence.values import YEARS
from moot.blame.patterns.hit import Detection

_FEWEST_DIGITS = 3
"""Shorter numbers are mostly counts, which an agent can make for itself."""
_MOST_FIGURES = 20


def unsupported_figures(evidence: Evidence) -> Iterator[Detection]:
    """Only where a tool was used: in a run of pure talk, every figure is an agent's own."""
    answer = evidence.provenance.answer_step
    if answer is None or not evidence.causes or "```" in answer.text:  # With code to run, it was still at work.
        return
    mentions, stated = evidence.mentions, evidence.provenance.answer
    figures = (each for each in mentions.introduced if f"{each.value.number:.12g}" in stated)
    for each in islice(figures, _MOST_FIGURES):
        value = each.value
        if len(f"{value.number:.12g}".replace(".", "").lstrip("0")) < _FEWEST_DIGITS or mentions.is_confirmed(each):
            continue
        if value.number in YEARS and not value.is_money:
            continue
        if not mentions.arithmetic(each).explains(value):
            what = f"It brings in {value.text}, which is in the answer but came from no tool, user or simple sum."
            yield Detection(each.step, what, value.text)
            return
