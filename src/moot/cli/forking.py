"""Plays forks, for `fork` and `blame --confirm`."""

from collections.abc import Sequence
from functools import partial

from moot.cli.paying import Spending, with_models
from moot.cli.terminal import confirm_spending, notify
from moot.store import EpisodeRow
from moot.study.archive import Archive
from moot.study.run.forks import Fork, play_forks
from moot.study.run.scheduler import Progress


def play(archive: Archive, forks: Sequence[Fork], spending: Spending) -> list[EpisodeRow]:
    complete = {row.id for row in archive.episodes.forks() if row.status == "complete"}
    if calls := sum(fork.most_calls for fork in forks if fork.row.id not in complete):
        notify(f"{len(forks)} fork(s) need about {calls:,} model calls, and up to twice that if replies need repair.")
        confirm_spending("", spending.budget)
    configs = archive.model_configs() if any(fork.setup.models for fork in forks) else {}
    progress, live = Progress(unit="forks"), not any(fork.setup.has_human for fork in forks)
    work = partial(play_forks, archive, forks, progress=progress)
    return with_models(work, archive.database, configs, spending, progress, live=live)
