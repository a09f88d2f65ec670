"""Blames many runs from their text, in order and with flat memory: by the ranker, or by a judge."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import tee

from moot.blame.judges import METHODS as JUDGES
from moot.blame.judges import Judge, Judged, judge_log
from moot.blame.ranker import Passing, Ranker
from moot.blame.verdict import Verdict
from moot.errors import InputError, suggest
from moot.models import Models
from moot.parallel import map_on_cores
from moot.store import Usage
from moot.trace import Trace

RANKER = "ranker"
METHODS = (RANKER, *JUDGES)


@dataclass(frozen=True, slots=True)
class Case:
    trace: Trace
    answer: str | None = None
    """The right answer, only where the user asked for it to be used."""
    failed: bool = False
    """Whether the run is known to have failed, whatever its log says."""

    @property
    def passed(self) -> bool:
        return bool(self.trace.passed) and not self.failed


@dataclass(frozen=True)
class Ranking:
    """The ranker, with the runs that passed if there are any to contrast with."""

    ranker: Ranker
    passing: Passing | None = None

    def __call__(self, case: Case) -> Verdict:
        if case.passed:
            return Verdict(case.trace.source, RANKER, (), "The run passed, so nobody is blamed.")
        return self.ranker.rank(case.trace, answer=case.answer, passing=self.passing)

    def of_all(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Verdict]]:
        ours, theirs = tee(cases)
        return zip(ours, map_on_cores(self, theirs), strict=True)


def choose_method(method: str | None, model: str | None) -> str:
    """The method asked for or the default, checked against whether there is a model."""
    method = method or (JUDGES[0] if model else RANKER)
    if method not in METHODS:
        raise InputError(f"There is no method '{method}' for logs. {suggest(method, METHODS)}")
    if method in JUDGES and not model:
        raise InputError(f"The method {method} asks a model. Name one with --model PROVIDER:MODEL.")
    if method == RANKER and model:
        raise InputError("The ranker uses no model. Leave out --model, or choose a judge with --method.")
    return method


async def judge_all(
    cases: Iterable[Case],
    method: str,
    judge: Judge,
    models: Models,
    ranking: Ranking,
    report: Callable[[Case, Judged], None],
) -> None:
    """Judge several cases at a time, and report each in its turn."""

    async def hear(case: Case, twin: asyncio.Task[Judged] | None) -> Judged:
        if twin:
            await twin  # A copy of a log gets the verdict that is being paid for.
        ranked = ranking(case)
        if case.passed:
            return Judged(ranked, Usage())
        return await judge_log(method, models, judge, case.trace, ranked, case.answer)

    window = 2 * models.line(judge.model).gate.most
    hearings: deque[tuple[Case, asyncio.Task[Judged]]] = deque()
    try:
        for case in cases:
            text = [step.text for step in case.trace.steps]
            twins = (task for other, task in reversed(hearings) if [step.text for step in other.trace.steps] == text)
            hearings.append((case, asyncio.create_task(hear(case, next(twins, None)))))
            if len(hearings) >= window:
                report(hearings[0][0], await hearings[0][1])
                hearings.popleft()
        while hearings:
            report(hearings[0][0], await hearings[0][1])
            hearings.popleft()
    finally:
        for _, task in hearings:
            task.cancel()
        await asyncio.gather(*(task for _, task in hearings), return_exceptions=True)
