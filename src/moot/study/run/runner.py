"""Runs a plan into a store, resuming whatever the store already has."""

from contextlib import nullcontext
from pathlib import Path

from moot import machines
from moot.models import Models
from moot.monitor import Progress
from moot.store import Database, Episodes
from moot.study.cluster import Cluster, check_playable
from moot.study.config.plan import StudyPlan
from moot.study.run.checks import check_requests, varied_settings
from moot.study.run.scheduler import Scheduler
from moot.study.run.seated import SeatedGame, game_of
from moot.study.run.session import Session


def run_plan(plan: StudyPlan, store: Path, session: Session, cluster: str | None = None) -> None:
    """Everything that can be checked is checked before the store's study changes or a call is made."""
    if cluster is not None:
        check_playable(cluster, plan.setups)
    for setup in plan.setups.values():
        if cluster is None:
            machines.require(game_of(setup, trust=True))
        if not setup.scripted:
            SeatedGame(setup).check_prompts(plan.seeds[0])
    is_new, progress = not store.exists(), Progress(shown=not any(each.has_human for each in plan.setups.values()))

    async def play(models: Models) -> None:
        episodes, models.varied = Episodes(database), varied_settings(plan.setups)
        for model in sorted({model for setup in plan.setups.values() for model in setup.models}):
            models.endpoint(model)
        async with nullcontext() if cluster is None else Cluster(cluster, plan.setups, episodes, models) as workers:
            setups = {id_: setup.model_dump_json() for id_, setup in plan.setups.items()}
            episodes.begin_run(plan.model_dump_json(), setups, plan.members())
            database.checkpoint()
            progress.complete, progress.episodes = episodes.tally()
            progress.complete_before = progress.complete
            await Scheduler(episodes, models, progress, workers).play(plan.setups, episodes.to_play)

    try:
        with Database(store, "create") as database:
            check_requests(plan, database)
            session.run(play, database, progress, plan.models, elsewhere=cluster is not None)
    finally:
        if is_new and not progress.episodes and store.is_file():
            store.unlink()
