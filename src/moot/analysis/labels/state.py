"""How far labelling has come, read from the store alone."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from moot.store import EpisodeRow
from moot.store.labels import Labeller, Labels
from moot.study.archive import Archive
from moot.study.config.plan import Setup

_MOST_NAMED = 3


@dataclass(frozen=True)
class Coverage:
    """What one labeller has done of the study."""

    labeller: Labeller
    in_use: bool
    labelled_episodes: int
    episodes: int
    labels: int
    unusable: dict[str, int]
    """The steps that got no label, by fault."""


def episodes_to_label(archive: Archive, game: str, name: str | None = None) -> list[EpisodeRow]:
    """The complete episodes that a labelling or question is asked of, or that any is, seed by seed."""
    return list({row.id: row for row in _to_label(archive, game, name)}.values())


def count_to_label(archive: Archive, game: str, name: str | None = None) -> int:
    return len({row.id for row in _to_label(archive, game, name)})


def _to_label(archive: Archive, game: str, name: str | None) -> Iterator[EpisodeRow]:
    facts = archive.plan.games[game]
    if not facts.labelled_metrics:
        return
    names = [name] if name else ["", *facts.questions]
    setups = {
        id_
        for id_, setup in archive.plan.setups.items()
        if setup.game == facts.source and any(_is_asked(archive, game, each, setup) for each in names)
    }
    if setups:
        yield from (row for _, row in archive.each_member() if row.setup in setups and row.result)


def _is_asked(archive: Archive, game: str, name: str, setup: Setup) -> bool:
    """Scripted players have no words to read, so only a study's own questions are asked of them."""
    if (stored := archive.plan.games[game].questions.get(name)) and stored.own:
        return True
    if setup.scripted or (rules := archive.rules(game)) is None:
        return not setup.scripted
    if stored is None:
        return bool(rules.labellings)
    applies = next(each.applies for each in rules.questions if each.name == name)
    return applies is None or applies(rules.Params(**setup.params))


def labellers_in_use(archive: Archive, game: str) -> list[Labeller]:
    """The latest labeller of each labelling and question, unless the question has since been reworded or dropped."""
    questions, latest = archive.plan.games[game].questions, {}
    for labeller in reversed(Labels(archive.database).labellers(game)):
        now = questions[labeller.labelling].wording() if labeller.labelling in questions else None
        if json.loads(labeller.prompt).get("question") == now:
            latest[labeller.labelling] = labeller
    return list(latest.values())


def coverage(archive: Archive, game: str) -> Iterator[Coverage]:
    labels, in_use = Labels(archive.database), labellers_in_use(archive, game)
    for labeller in labels.labellers(game):
        if episodes := count_to_label(archive, game, labeller.labelling):
            counts = labels.counts(labeller)
            unusable = {fault: count for fault, count in counts.items() if fault}
            done = len(labels.metrics(labeller))
            yield Coverage(labeller, labeller in in_use, done, episodes, counts.get(None, 0), unusable)


def label_caveats(archive: Archive, game: str) -> Iterator[str]:
    """Says whose labels the labelled metrics rest on, and which metrics still lack them."""
    facts = archive.plan.games[game]
    asked_by = {metric: name for name, each in facts.questions.items() for metric in each.question().metrics}
    setups = [setup for setup in archive.plan.setups.values() if setup.game == facts.source]
    lacking = [
        metric
        for metric in facts.labelled_metrics
        if any(_is_asked(archive, game, asked_by.get(metric, ""), setup) for setup in setups)
    ]
    if not count_to_label(archive, game):
        return
    done = [each for each in coverage(archive, game) if each.in_use and each.labelled_episodes]
    for each in done:
        measured = next(iter(Labels(archive.database).metrics(each.labeller).values()))
        lacking = [name for name in lacking if name not in measured]
    for model in dict.fromkeys(each.labeller.model for each in done):
        names = ", ".join(f"'{each.labeller.labelling}'" for each in done if each.labeller.model == model)
        yield f"The metrics of {names} are model-labelled, by {model}."
    yield from filter(None, map(_gaps, done))
    if lacking:
        more = f" and {len(lacking) - _MOST_NAMED} more" * (len(lacking) > _MOST_NAMED)
        yield f"These metrics need `moot label STORE --model MODEL`: {', '.join(lacking[:_MOST_NAMED])}{more}."


def _gaps(done: Coverage) -> str:
    words, name = [], done.labeller.labelling
    if unusable := sum(done.unusable.values()):
        kinds = ", ".join(f"{count} {fault}" for fault, count in done.unusable.items())
        total = unusable + done.labels
        words.append(f"For '{name}', {unusable} of its {total} replies were unusable ({kinds}) and are left out.")
    if done.labelled_episodes < done.episodes:
        covered = f"{done.labelled_episodes} of {done.episodes} episodes"
        words.append(f"The labels of '{name}' cover {covered}; `moot label` does the rest.")
    return " ".join(words)
