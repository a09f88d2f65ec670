"""What every command that calls models does around its own work: budget, progress, and a clean stop."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from moot.cli.progress import showing
from moot.cli.terminal import notify
from moot.errors import MootError
from moot.models import ModelConfig, Models
from moot.store import CallJournal, Database
from moot.study.grid import model_configs
from moot.study.scheduler import Progress

T = TypeVar("T")


@dataclass(frozen=True)
class Spending:
    """The options of a command that may call models."""

    budget: float | None = None
    concurrency: int | None = None
    sets: Sequence[str] = ()


def with_models(
    work: Callable[[Models], Awaitable[T]],
    database: Database,
    configs: Mapping[str, ModelConfig],
    spending: Spending,
    progress: Progress,
    *,
    live: bool = True,
) -> T:
    journal = CallJournal(database, spending.budget)
    progress.usage = journal.now
    models = Models(
        journal,
        model_configs(configs, spending.sets),
        concurrency=spending.concurrency,
        need_prices=spending.budget is not None,
        notify=notify,
    )

    async def run() -> T:
        async with models:
            return await work(models)

    try:
        with showing(progress, live=live):
            result = asyncio.run(run())
    except KeyboardInterrupt:
        raise MootError(f"Interrupted. Every reply is in {database.path}; the same command resumes.") from None
    for problem, _ in progress.problems.most_common(10):
        notify(problem)
    return result
