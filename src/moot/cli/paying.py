"""What every command that calls models does around its own work: budget, progress, and a clean stop."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from moot.cli.progress import showing
from moot.cli.terminal import notify
from moot.errors import MootError
from moot.models import ModelConfig, Models
from moot.models.settings import checked_settings
from moot.store import CallJournal, Database
from moot.study.config import keys
from moot.study.config.grid import model_configs
from moot.study.run.scheduler import Progress

T = TypeVar("T")


@dataclass(frozen=True)
class Spending:
    """The options of a command that may call models."""

    budget: float | None = None
    concurrency: int | None = None
    sets: Sequence[str] = ()

    def split_settings(self, model: str) -> tuple[dict[str, Any], Self]:
        """The `--set settings.KEY=VALUE` of a command with one model of its own, and the other options."""
        parsed = [(assignment, *keys.parse_assignment("--set", assignment)) for assignment in self.sets]
        own = {key: keys.parse_value(value) for _, key, value in parsed if key[0] == "settings"}
        others = [assignment for assignment, key, _ in parsed if key[0] != "settings"]
        return checked_settings(model, keys.nest(keys.under(own, "settings"))), replace(self, sets=others)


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

    return see_through(run(), database.path, progress, live=live)


def see_through(work: Coroutine[Any, Any, T], store: Path, progress: Progress, *, live: bool) -> T:
    """Run the work with its progress shown, and say what stopped any of it."""
    try:
        with showing(progress, live=live):
            result = asyncio.run(work)
    except KeyboardInterrupt:
        raise MootError(f"Interrupted. All that was done is in {store}; the same command resumes.") from None
    for problem, _ in progress.problems.most_common(10):
        notify(problem)
    return result
