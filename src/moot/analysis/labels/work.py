"""Labels a store with a model, and says as plain records how far that has come."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from moot.analysis.labels.agreement import agreements
from moot.analysis.labels.asking import LabelRunner, count_items, jobs_for
from moot.analysis.labels.state import count_to_label, coverage, labellers_in_use
from moot.analysis.labels.tasks import label_tasks, nothing_to_label
from moot.monitor import Progress, monitor
from moot.store.labels import Labeller, Labels
from moot.study.archive import Archive
from moot.study.run.session import Session


def label_with(archive: Archive, model: str, session: Session) -> bool:
    """Returns whether every episode is done."""
    settings, session = session.split_settings(model)
    configs, labels = archive.model_configs(), Labels(archive.database)
    work = [(task, task.labeller(model, settings)) for task in label_tasks(archive)]
    before = [labeller for game in archive.plan.games for labeller in labellers_in_use(archive, game)]
    jobs = [job for task, labeller in work for job in jobs_for(task, labeller)]
    if (items := count_items(jobs)) and not model.startswith("local:"):
        session.approve(f"{model} is to label {items:,} items, with a call for each.")
    episodes = sum(len(task.episodes) for task, _ in work)
    progress = Progress(episodes=episodes, complete=episodes - len(jobs), complete_before=episodes - len(jobs))
    if jobs:
        session.run(
            lambda models: LabelRunner(models, model, settings, progress).label(jobs),
            archive.database,
            progress,
            configs,
            only_asks=True,
        )
    for _, labeller in work:
        labels.use(labeller)
    for old in before:
        if old not in labellers_in_use(archive, old.game):
            monitor().notify(f"Results of {old.game} no longer use the labels of {old}. They stay in the store.")
    return progress.complete == episodes


def state_records(archive: Archive) -> Iterator[dict[str, Any]]:
    """A record for each labeller, then one with no `model` for each game that has none."""
    episodes = {game: count for game in archive.plan.games if (count := count_to_label(archive, game))}
    done = [each for game in episodes for each in coverage(archive, game)]
    for each in done:
        yield _about(each.labeller) | {name: value for name, value in asdict(each).items() if name != "labeller"}
    for game, count in episodes.items():
        if all(each.labeller.game != game for each in done):
            yield {"game": game, "model": None, "labelled_episodes": 0, "episodes": count}
    if not episodes:
        monitor().notify(nothing_to_label(archive))


def agreement_records(archive: Archive, path: Path) -> Iterator[dict[str, Any]]:
    for labeller, fields in agreements(label_tasks(archive), path, monitor().notify).items():
        yield from (_about(labeller) | each.record("steps") for each in fields)


def _about(labeller: Labeller) -> dict[str, Any]:
    return asdict(labeller) | {"prompt": labeller.prompt_id}
