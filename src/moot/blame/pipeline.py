"""From a run to its review: mask it, find what the log shows, and ask a judge if there is one."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Self

from moot.blame import kept
from moot.blame.groups.features import features_of
from moot.blame.groups.kinds import KindNamer
from moot.blame.groups.table import PackedFeatures
from moot.blame.methods.evidence.findings import findings_in
from moot.blame.methods.evidence.verdicts import EVIDENCE, backed, verdict_from
from moot.blame.methods.judges import CALLS, Judge, judge_log
from moot.blame.methods.proof.verdict import with_proof
from moot.blame.methods.ranker import Passing, Ranker
from moot.blame.methods.ranker.inputs import RankerInput
from moot.blame.patterns import Rule, find_patterns
from moot.blame.review import Judged, Review
from moot.blame.verdict import Verdict
from moot.errors import InputError, suggest
from moot.masking import masked
from moot.measures.wording import counted
from moot.models import Models
from moot.monitor import Progress, is_dry_run
from moot.parallel import map_on_cores
from moot.runs.source import Run
from moot.store import Database, Usage
from moot.study.run.session import Session

RANKER = "ranker"
NO_MODEL = (EVIDENCE, RANKER)
METHODS = (*NO_MODEL, *CALLS)
Report = Callable[[Run, Review], None]


@dataclass(frozen=True)
class Judging:
    """A judge, what it may spend, and the store that keeps its replies and verdicts."""

    method: str
    judge: Judge
    session: Session
    store: Path

    @classmethod
    def of(
        cls, method: str | None, model: str | None, session: Session, store: Path, *, reason_first: bool, context: int
    ) -> Self | None:
        """None for a method that uses no model."""
        method = method or (next(iter(CALLS)) if model else RANKER)
        if method not in METHODS:
            raise InputError(f"There is no method '{method}' for logs. {suggest(method, METHODS)}")
        if method in NO_MODEL and model:
            raise InputError(f"The method {method} uses no model. Leave out --model, or choose a judge with --method.")
        if method in NO_MODEL and session.batch:
            raise InputError("--batch is for a judge's calls. Name one with --model PROVIDER:MODEL.")
        if method in NO_MODEL:
            return None
        if not model:
            raise InputError(f"The method {method} asks a model. Name one with --model PROVIDER:MODEL.")
        settings, session = session.split_settings(model)
        return cls(method, Judge(model, settings, reason_first, context), session, store)


def unjudged_method(method: str | None, weights: object) -> str:
    """Weights are the ranker's, so giving them chooses it."""
    return RANKER if method == RANKER or (weights and method != EVIDENCE) else EVIDENCE


@dataclass(frozen=True)
class Reviewer:
    ranker: Ranker | None = None
    """With none, a review has only the outcome, the findings and the patterns."""
    passing: Passing | None = None
    judging: Judging | None = None
    unjudged_method: str = EVIDENCE
    rules: Mapping[str, Rule] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.judging.method if self.judging else self.unjudged_method

    def review(self, run: Run) -> Review:
        """The review without a judge. Keys are masked first, so that no quotation holds a piece of one."""
        trace = masked(run.trace)
        evidence = RankerInput(trace, masked(run.answer), self.passing)
        findings = findings_in(evidence, evidence.passing.is_usual if evidence.passing else None)
        if self.ranker is None or trace.passed:
            reason = "The run passed, so nobody is blamed." if trace.passed else "Nobody was blamed."
            verdict = Verdict(trace.source, self.unjudged_method, (), reason)
        elif self.unjudged_method == RANKER:
            verdict = backed(self.ranker.weigh(evidence), findings)
        else:
            verdict = verdict_from(evidence, findings, self.ranker)
        verdict = with_proof(verdict, run.proof, trace) if run.proof else verdict
        hits = find_patterns(evidence, self.rules)
        # Passing runs weaken the findings that they share, and so would let outcomes into the features.
        features = features_of(evidence, findings_in(evidence) if evidence.passing else findings, hits)
        return Review.of(evidence, run, verdict, hits, findings, PackedFeatures.of(features))

    def reviews(self, runs: Iterable[Run]) -> Iterator[tuple[Run, Review]]:
        """`review` on all cores, in order and with flat memory."""
        ours, theirs = tee(runs)
        return zip(ours, map_on_cores(self.review, theirs), strict=True)

    def review_all(
        self, runs: Iterable[Run], count: Callable[[], int], report: Report, namer: KindNamer | None = None
    ) -> None:
        """Report each run's review in its turn, with the judge's verdict if there is one. `count` is for asking."""
        if not (judging := self.judging):
            for run, review in self.reviews(runs):
                report(run, review)
            return
        self.judge_in_turn(
            judging,
            [(judging.method, runs, report)],
            lambda: (
                f"{counted(count(), 'run')}, with {CALLS[judging.method]} a run"
                + ", and to name kinds of failure" * bool(namer)
            ),
            namer,
        )

    def judge_in_turn(
        self,
        judging: Judging,
        passes: Sequence[tuple[str, Iterable[Run], Report]],
        size: Callable[[], str],
        namer: KindNamer | None = None,
    ) -> None:
        """Judge each pass's runs by its method, all as one job with one question and one estimate."""
        model = judging.judge.model
        if judging.session.must_ask and not model.startswith("local:"):
            judging.session.approve(f"{model} is to judge {size()}.")

        def tell(report: Report, run: Run, review: Review) -> None:
            if namer:
                namer.add(run, review)
            if not is_dry_run():
                report(run, review)

        async def work(models: Models) -> None:
            for method, runs, report in passes:
                await self._judge_all(runs, replace(judging, method=method), models, database, partial(tell, report))
            if namer:
                await namer.name(models, judging.judge, database)

        with Database(judging.store, "create") as database:
            judging.session.run(work, database, Progress(unit="runs", shown=False), only_asks=True)

    async def _judge(self, run: Run, judging: Judging, models: Models, database: Database) -> Review:
        review = self.review(run)
        if review.verdict.confidence == "proven":
            return review
        if run.trace.passed:
            return replace(review, judged=Judged(judging.method, judging.judge.model, review.verdict, Usage()))
        trace, answer, failure = masked((run.trace, run.answer, run.failure))
        judged = await judge_log(judging.method, models, judging.judge, trace, answer, failure)
        kept.keep(database, kept.key_of(run.trace), judged)
        return review.after(judged)

    async def _judge_all(
        self, runs: Iterable[Run], judging: Judging, models: Models, database: Database, report: Report
    ) -> None:
        async def judge(run: Run, twin: asyncio.Task[Review] | None) -> Review:
            if twin:
                await twin  # A copy of a log gets the verdict that is being paid for.
            return await self._judge(run, judging, models, database)

        window = 2 * models.endpoint(judging.judge.model).limiter.most
        waiting: deque[tuple[Run, str, asyncio.Task[Review]]] = deque()
        latest: dict[str, asyncio.Task[Review]] = {}

        async def report_oldest() -> None:
            run, key, task = waiting[0]
            report(run, await task)
            waiting.popleft()
            if latest[key] is task:
                del latest[key]

        try:
            for run in runs:
                key = kept.key_of(run.trace)
                latest[key] = asyncio.create_task(judge(run, latest.get(key)))
                waiting.append((run, key, latest[key]))
                if len(waiting) >= window:
                    await report_oldest()
            while waiting:
                await report_oldest()
        finally:
            for *_, task in waiting:
                task.cancel()
            await asyncio.gather(*(task for *_, task in waiting), return_exceptions=True)
