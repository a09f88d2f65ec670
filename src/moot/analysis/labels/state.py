"""How far labelling has come, read from the store alone."""

from collections.abc import Iterator
from dataclasses import dataclass

from moot.store import EpisodeRow
from moot.store.labels import Labeller, Labels
from moot.study.archive import Archive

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


def episodes_to_label(archive: Archive, game: str) -> list[EpisodeRow]:
    """The game's complete episodes, seed by seed. Where every player is scripted, there is nothing to read."""
    if not archive.plan.games[game].labelled_metrics:
        return []
    rows = {row.id: row for condition, row in archive.members() if condition.game == game and row.result}
    return [row for row in rows.values() if not archive.setup(row).scripted]


def coverage(archive: Archive, game: str) -> Iterator[Coverage]:
    labels, episodes = Labels(archive.database), len(episodes_to_label(archive, game))
    in_use = labels.in_use(game)
    for labeller in labels.labellers(game) if episodes else ():
        counts = labels.counts(labeller)
        unusable = {fault: count for fault, count in counts.items() if fault}
        done = len(labels.metrics(labeller))
        yield Coverage(labeller, labeller in in_use, done, episodes, counts.get(None, 0), unusable)


def label_caveats(archive: Archive, game: str) -> Iterator[str]:
    """Says whose labels the labelled metrics rest on, and which metrics still lack them."""
    if not episodes_to_label(archive, game):
        return
    lacking = list(archive.plan.games[game].labelled_metrics)
    for each in coverage(archive, game):
        if each.in_use and each.labelled_episodes:
            measured = next(iter(Labels(archive.database).metrics(each.labeller).values()))
            lacking = [name for name in lacking if name not in measured]
            yield _provenance(each)
    if lacking:
        more = f" and {len(lacking) - _MOST_NAMED} more" * (len(lacking) > _MOST_NAMED)
        yield f"These metrics need `moot label STORE --model MODEL`: {', '.join(lacking[:_MOST_NAMED])}{more}."


def _provenance(done: Coverage) -> str:
    words = f"The labelled metrics of '{done.labeller.labelling}' are model-labelled, by {done.labeller}."
    if unusable := sum(done.unusable.values()):
        kinds = ", ".join(f"{count} {fault}" for fault, count in done.unusable.items())
        words += f" {unusable} of its {unusable + done.labels} replies were unusable ({kinds}) and are left out."
    if done.labelled_episodes < done.episodes:
        words += f" They cover {done.labelled_episodes} of {done.episodes} episodes; `moot label` does the rest."
    return words
