"""Has a model judge logs, for `blame` and `score`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from moot.blame.logs import Case, Ranking, judge_all
from moot.blame.methods.judges import Judge, Judged
from moot.cli.paying import Spending, with_models
from moot.cli.terminal import confirm_spending
from moot.models import Models
from moot.store import Database
from moot.study.run.scheduler import Progress

_CALLS = {
    "trace-back": "2 calls",
    "all-at-once": "1 call",
    "binary-search": "a call for each halving",
    "step-by-step": "up to a call for each step",
    "hybrid": "up to a call for each step of one agent",
}


@dataclass(frozen=True)
class Court:
    """A judge, what it may spend, and the store that keeps its replies."""

    judge: Judge
    spending: Spending
    store: Path

    @classmethod
    def of(cls, model: str, spending: Spending, store: Path, *, reason_first: bool, context: int) -> Self:
        """Here `--set` also takes the judge's `settings.KEY=VALUE`."""
        settings, spending = spending.split_settings(model)
        return cls(Judge(model, settings, reason_first, context), spending, store)

    def hear(
        self, cases: Iterable[Case], count: int, method: str, ranking: Ranking, report: Callable[[Case, Judged], None]
    ) -> None:
        """`count` is roughly how many cases there are."""
        if not self.judge.model.startswith("local:"):
            size = f"{self.judge.model} is to judge about {count:,} log(s), with {_CALLS[method]} a log."
            confirm_spending(size, self.spending.budget)
        progress = Progress(count, unit="logs")

        def counted(case: Case, judged: Judged) -> None:
            progress.complete += 1
            progress.episodes = max(progress.episodes, progress.complete)
            report(case, judged)

        async def work(models: Models) -> None:
            await judge_all(cases, method, self.judge, models, ranking, counted)

        with Database(self.store, "create") as database:
            with_models(work, database, {}, self.spending, progress, live=False)
