"""Figures in an answer that nothing in the run gave, and that no simple arithmetic leads to."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, islice

from moot.blame.evidence import Evidence
from moot.blame.evidence.tokens import ends, locate
from moot.blame.patterns.hit import Detection
from moot.trace import Step

_NUMBER = re.compile(r"\d{1,15}(?:\.\d{1,15})?")
_GROUPING = re.compile(r"(?<=\d),(?=\d{3})")
_WORKING = re.compile(r"(?:[=\u2248]|\\approx).*\Z")
_FEWEST_DIGITS = 3
"""Shorter numbers are mostly counts, which an agent can make for itself."""
_MOST_FIGURES = 20
_OPERANDS = 30
_LINE = 120
_UNITS = (1, 1e-2, 1e2, 1e-3, 1e3, 1e6, 1e9)


def unsupported_figures(evidence: Evidence) -> Iterator[Detection]:
    """Only where a tool was used: in a run of pure talk, every figure is an agent's own."""
    answer = evidence.provenance.answer_step
    if answer is None or not evidence.causes or "```" in answer.text:  # With code to run, it was still at work.
        return
    own = {step.index for step in evidence.own_work}
    sources = [step for step in evidence.steps if step.index not in own]
    stated = {word for word in evidence.provenance.answer if _NUMBER.fullmatch(word) and _is_exact(word)}
    stated.difference_update(*(evidence.words[step.index] for step in sources))
    if not stated:
        return
    given = "\n".join((evidence.trace.task, *(step.text for step in sources)))
    numbers = sorted(set(_numbers(given)))
    for figure in sorted(stated)[:_MOST_FIGURES]:
        origin = next((step for step in evidence.own_work if figure in evidence.words[step.index]), answer)
        if _rounds_from(figure, numbers, _UNITS) or _is_respelled(figure, given):
            continue
        if not _is_worked_out(figure, origin, evidence):
            what = f"It brings in {figure}, which is in the answer but came from no tool, user or simple sum."
            yield Detection(origin, what, figure)
            return


def _is_exact(figure: str) -> bool:
    return len(figure.replace(".", "").lstrip("0")) >= _FEWEST_DIGITS


def _numbers(text: str) -> list[float]:
    return list(map(float, _NUMBER.findall(_GROUPING.sub("", text))))


def _rounds_from(figure: str, ordered: Sequence[float], units: Sequence[float]) -> bool:
    """Whether one of the numbers, in one of the units, rounds to the figure."""
    value, slack = float(figure), 0.51 * 10 ** -len(figure.partition(".")[2])
    for unit in units:
        at = bisect_left(ordered, (value - slack) * unit)
        if at < len(ordered) and ordered[at] <= (value + slack) * unit:
            return True
    return False


def _is_respelled(figure: str, text: str) -> bool:
    """Whether the text has the same digits with other marks between them, as in 1.234,5 for 1234.5."""
    digits = r"[^\w\n]?".join(figure.replace(".", ""))
    return re.search(rf"(?<!\d){digits}0*(?!\d)", text) is not None


def _is_worked_out(figure: str, origin: Step, evidence: Evidence) -> bool:
    """Whether the step shows its working, or the numbers in it and just before it lead to the figure."""
    start, _ = next(locate(origin.text, [figure]), (0, 0))
    if origin.kind != "tool_call" and _WORKING.search(origin.text[max(0, start - _LINE) : start]):
        return True
    near = (number for step in evidence.steps[origin.index :: -1] for number in _numbers(ends(step.text)))
    operands = list(islice((number for number in near if number and number != float(figure)), _OPERANDS))
    results = [each for a, b in combinations(operands, 2) for each in (a + b, abs(a - b), a * b, a / b, b / a)]
    for first in range(len(operands)):
        for count, total in enumerate(accumulate(operands[first:]), 1):
            results += total, total / count
    return _rounds_from(figure, sorted(results), _UNITS[:2])
