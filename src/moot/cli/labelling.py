"""What `moot label` does and prints."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from moot.analysis.labels.agreement import agreements
from moot.analysis.labels.asking import LabelRunner, count_steps, jobs_for
from moot.analysis.labels.questions import label_tasks, nothing_to_label
from moot.analysis.labels.sample import write_sample
from moot.analysis.labels.state import Coverage, coverage, episodes_to_label
from moot.cli.paying import Spending, with_models
from moot.cli.terminal import confirm_spending, emit, notify, say, table
from moot.measures.stats import number
from moot.models import Models
from moot.store.labels import Labeller, Labels
from moot.study.archive import Archive
from moot.study.run.scheduler import Progress


def ask(archive: Archive, model: str, spending: Spending) -> bool:
    """Label with the model, and return whether every episode is done."""
    settings, spending = spending.split_settings(model)
    configs, labels = archive.model_configs(), Labels(archive.database)
    work = [(task, task.labeller(model, settings)) for task in label_tasks(archive)]
    before = [labeller for game in archive.plan.games for labeller in labels.in_use(game)]
    jobs = [job for task, labeller in work for job in jobs_for(task, labeller)]
    if (steps := count_steps(jobs)) and not model.startswith("local:"):
        confirm_spending(f"{model} is to label {steps:,} steps, with a call for each.", spending.budget)
    episodes = sum(len(task.episodes) for task, _ in work)
    progress = Progress(episodes=episodes, complete=episodes - len(jobs), complete_before=episodes - len(jobs))

    async def label(models: Models) -> None:
        await LabelRunner(models, model, settings, progress).label(jobs)

    if jobs:
        with_models(label, archive.database, configs, spending, progress)
    for _, labeller in work:
        labels.use(labeller)
    for old in before:
        if old not in labels.in_use(old.game):
            notify(f"Results of {old.game} no longer use the labels of {old}. They stay in the store.")
    return progress.complete == episodes


def print_state(archive: Archive, *, as_json: bool) -> None:
    episodes = {game: count for game in archive.plan.games if (count := len(episodes_to_label(archive, game)))}
    done = [each for game in episodes for each in coverage(archive, game)]
    unlabelled = [game for game in episodes if all(each.labeller.game != game for each in done)]
    if as_json:
        for each in done:
            counts = asdict(each)
            del counts["labeller"]
            emit(_about(each.labeller) | counts)
        for game in unlabelled:
            emit({"game": game, "model": None, "labelled_episodes": 0, "episodes": episodes[game]})
        return
    if done:
        headers = ("Game", "Labelling", "Model", "Prompt", "In results", "Episodes", "Labels", "Unusable")
        table(headers, map(_state_row, done), left=5, title="Model-labelled steps")
    for game in unlabelled:
        say(f"{game}: none of {episodes[game]:,} episodes is labelled. Add --model MODEL to label them.")
    if not episodes:
        say(nothing_to_label(archive))


def draw_sample(archive: Archive, path: Path, size: int, *, as_json: bool) -> None:
    steps = write_sample(label_tasks(archive), path, size)
    if as_json:
        emit({"sample": str(path), "steps": steps})
    else:
        say(f"Wrote {steps:,} steps to {path}. Fill in the empty cells, then pass the file to --agreement.")


def print_agreement(archive: Archive, path: Path, *, as_json: bool) -> None:
    for labeller, fields in agreements(label_tasks(archive), path, notify).items():
        if as_json:
            for each in fields:
                kappa = {"kappa": each.kappa.mean, "low": each.kappa.low, "high": each.kappa.high}
                emit(_about(labeller) | {"field": each.field, "steps": each.kappa.n, "agreement": each.same} | kappa)
            continue
        rows = [
            (
                each.field,
                each.kappa.n,
                number(each.same, percent=True),
                each.kappa if each.kappa.low is not None else "-",
            )
            for each in fields
        ]
        title = f"{labeller.game}: your labels against those of {labeller}, with 95% intervals"
        table(("Field", "Steps", "Same answer", "Cohen's kappa"), rows, title=title)
        if any(each.kappa.mean is None for each in fields):
            say("Kappa is undefined where you and the model only ever gave one and the same answer.")


def _about(labeller: Labeller) -> dict[str, Any]:
    return asdict(labeller) | {"prompt": labeller.prompt_id}


def _state_row(done: Coverage) -> tuple[object, ...]:
    episodes = f"{done.labelled_episodes:,} of {done.episodes:,}"
    unusable = ", ".join(f"{count:,} {fault}" for fault, count in done.unusable.items()) or 0
    return (*_about(done.labeller).values(), "yes" if done.in_use else "no", episodes, f"{done.labels:,}", unusable)
