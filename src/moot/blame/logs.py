"""Blames many runs from their text, in order and with flat memory: by the ranker, or by a judge."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import tee
from typing import Any, Literal, Self

from moot.blame.evidence import Evidence, Role
from moot.blame.methods.judges import METHODS as JUDGES
from moot.blame.methods.judges import Judge, Judged, judge_log
from moot.blame.methods.ranker import Passing, Ranker, RankerInput
from moot.blame.patterns import Hit, find_patterns
from moot.blame.verdict import Verdict
from moot.errors import InputError, suggest
from moot.models import Models
from moot.parallel import map_on_cores
from moot.store import Usage
from moot.trace import Trace

RANKER = "ranker"
METHODS = (RANKER, *JUDGES)
UNKNOWN = "Whether this run failed is unknown. The blame holds only if it did."

Outcome = Literal["failed", "passed", "unknown"]
OUTCOMES: tuple[Outcome, ...] = ("failed", "passed", "unknown")


@dataclass(frozen=True, slots=True)
class Case:
    trace: Trace
    answer: str | None = None
    """The right answer, only where the user asked for it to be used."""
    failed: bool = False
    """Whether the run is known to have failed, whatever its log says."""

    @property
    def outcome(self) -> Outcome:
        if self.failed or self.trace.passed is False:
            return "failed"
        return "passed" if self.trace.passed else "unknown"

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


@dataclass(frozen=True, slots=True)
class Review:
    """All that is kept of a run once it has been read."""

    outcome: Outcome
    verdict: Verdict
    hits: tuple[Hit, ...]
    talk: dict[str, float]
    """Each speaker's share of the turns. Tools and instructions have none."""
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, evidence: Evidence, outcome: Outcome, verdict: Verdict | None = None) -> Self:
        trace, speaking = evidence.trace, (Role.AGENT, Role.USER)
        turns = Counter(step.agent for step in trace.steps if evidence.roles[step.index] in speaking)
        total = turns.total()
        talk = {agent: count / total for agent, count in turns.items()}
        verdict = verdict or Verdict(trace.source, RANKER, (), "Nobody was blamed.")
        return cls(outcome, verdict, find_patterns(evidence), talk, trace.warnings)

    @property
    def source(self) -> str:
        return self.verdict.source

    def record(self) -> dict[str, Any]:
        """The run as `--json` prints it."""
        patterns = list(map(asdict, self.hits))
        return self.verdict.record() | {"outcome": self.outcome, "patterns": patterns, "warnings": self.warnings}


def survey(case: Case) -> Review:
    """A run's outcome and patterns, with no blame."""
    return Review.of(Evidence(case.trace), case.outcome)


@dataclass(frozen=True)
class Ranking:
    """The ranker, with the runs that passed if there are any to contrast with."""

    ranker: Ranker
    passing: Passing | None = None

    def __call__(self, case: Case) -> Verdict:
        return self._verdict(case, RankerInput(case.trace, case.answer, self.passing))

    def review(self, case: Case) -> Review:
        """The ranker and the patterns share one reading of the evidence."""
        evidence = RankerInput(case.trace, case.answer, self.passing)
        return Review.of(evidence, case.outcome, self._verdict(case, evidence))

    def reviews(self, cases: Iterable[Case]) -> Iterator[Review]:
        return map_on_cores(self.review, cases)

    def of_all(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Verdict]]:
        ours, theirs = tee(cases)
        return zip(ours, map_on_cores(self, theirs), strict=True)

    def _verdict(self, case: Case, evidence: RankerInput) -> Verdict:
        if case.passed:
            return Verdict(case.trace.source, RANKER, (), "The run passed, so nobody is blamed.")
        return self.ranker.weigh(evidence)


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

    window = 2 * models.endpoint(judge.model).limiter.most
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
