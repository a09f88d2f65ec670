"""Plays forks with a progress display, for `fork` and `blame --confirm`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from moot.cli.progress import showing
from moot.cli.terminal import confirm_spending, notify
from moot.models import Models
from moot.store import CallJournal, EpisodeRow
from moot.study.archive import Archive
from moot.study.forks import Fork, play_forks
from moot.study.grid import model_configs
from moot.study.scheduler import Progress


@dataclass(frozen=True)
class Spending:
    """The options of a command that may call models."""

    budget: float | None = None
    concurrency: int | None = None
    sets: Sequence[str] = ()


def play(archive: Archive, forks: Sequence[Fork], spending: Spending) -> list[EpisodeRow]:
    complete = {row.id for row in archive.episodes.forks() if row.status == "complete"}
    calls = sum(fork.most_calls for fork in forks if fork.row.id not in complete)
    if calls:
        notify(f"{len(forks)} fork(s) need about {calls:,} model calls, and up to twice that if replies need repair.")
        confirm_spending("", spending.budget)
    uses_models = any(fork.setup.models for fork in forks)
    configs = model_configs(archive.model_configs() if uses_models else {}, spending.sets)
    journal = CallJournal(archive.database, spending.budget)
    progress = Progress(usage=journal.now)

    async def work() -> list[EpisodeRow]:
        need_prices = spending.budget is not None
        async with Models(
            journal, configs, concurrency=spending.concurrency, need_prices=need_prices, notify=notify
        ) as models:
            return await play_forks(archive, forks, models, progress)

    with showing(progress, live=not any(fork.setup.has_human for fork in forks)):
        rows = asyncio.run(work())
    for problem in progress.problems:
        notify(problem)
    return rows
