"""Runs a plan into a store, resuming whatever the store already has."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

from moot.models import Models
from moot.store import CallJournal, Database, Episodes
from moot.store.journal import checked_budget
from moot.study.cluster import Cluster, check_playable
from moot.study.config.plan import StudyPlan
from moot.study.run.scheduler import Progress, Scheduler
from moot.study.run.seated import SeatedGame


async def run_plan(
    plan: StudyPlan,
    store: Path,
    progress: Progress,
    *,
    budget: float | None = None,
    concurrency: int | None = None,
    cluster: str | None = None,
    notify: Callable[[str], None] = lambda notice: None,
) -> None:
    """Everything that can be checked is checked before the store's study changes or a call is made."""
    checked_budget(budget)
    if cluster is not None:
        check_playable(cluster, plan.setups)
    for setup in plan.setups.values():
        if not setup.scripted:
            SeatedGame(setup).check_prompts(plan.seeds[0])
    is_new = not store.exists()
    async with AsyncExitStack() as opened:
        database = opened.enter_context(Database(store, "create"))
        episodes, journal = Episodes(database), CallJournal(database, budget)
        models = Models(
            journal,
            plan.models,
            concurrency=concurrency,
            need_prices=budget is not None,
            notify=notify,
            elsewhere=cluster is not None,
        )
        workers = None if cluster is None else Cluster(cluster, plan.setups, episodes, journal, models, notify)
        try:
            await opened.enter_async_context(models)
            for model in sorted({model for setup in plan.setups.values() for model in setup.models}):
                models.endpoint(model)
            if workers:
                await opened.enter_async_context(workers)
        except BaseException:
            if is_new:
                database.close()
                store.unlink()
            raise
        setups = {id_: setup.model_dump_json() for id_, setup in plan.setups.items()}
        episodes.begin_run(plan.model_dump_json(), setups, plan.members())
        progress.complete, progress.episodes = episodes.tally()
        progress.complete_before, progress.usage = progress.complete, journal.now
        await Scheduler(episodes, models, progress, workers).play(plan.setups, episodes.to_play)
