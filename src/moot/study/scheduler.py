"""Plays stored episodes to their end: scripted ones on all cores, the rest many at a time."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from moot.engine import Recorded
from moot.errors import MootError
from moot.models import Models, OverBudget, ProviderFailure
from moot.parallel import map_on_cores
from moot.players import PlayerFailure
from moot.store import EpisodeRow, Episodes, Finished, Usage
from moot.study.plan import Setup
from moot.study.table import Table


@dataclass
class Progress:
    """How far a run has come. The display reads it; the scheduler writes it."""

    episodes: int = 0
    complete: int = 0
    complete_before: int = 0
    under_way: dict[str, float] = field(default_factory=dict)
    """Roughly what share of each episode in play is done."""
    usage: Usage = field(default_factory=Usage)
    problems: Counter[str] = field(default_factory=Counter)
    """Why episodes were left unfinished."""
    unit: str = "episodes"

    @property
    def share_done(self) -> float:
        """Of the work that this run began with."""
        done = self.complete - self.complete_before + sum(list(self.under_way.values()))
        return done / max(1, self.episodes - self.complete_before)


class Scheduler:
    def __init__(self, episodes: Episodes, models: Models, progress: Progress) -> None:
        self._episodes, self._models, self._progress = episodes, models, progress
        self._over_budget = False
        self._lengths: dict[str, int] = {}

    async def play(self, setups: Mapping[str, Setup], rows_of: Callable[[list[str]], Iterable[EpisodeRow]]) -> None:
        """Play the episodes that `rows_of` gives for some of the set-ups' ids.

        Set-ups that use the same models share a lane, so a slow provider holds up only its own.
        """
        lanes: dict[tuple[str, ...] | None, dict[str, Setup]] = defaultdict(dict)
        for id_, setup in setups.items():
            lanes[None if setup.scripted else tuple(setup.models)][id_] = setup
        try:
            async with asyncio.TaskGroup() as group:
                for models, lane in lanes.items():
                    rows = iter(rows_of(list(lane)))
                    if models is None:
                        group.create_task(self._play_scripted(lane, rows))
                        continue
                    tables = {id_: Table(setup) for id_, setup in lane.items()}
                    for _ in range(self._episodes_at_once(lane, models)):
                        group.create_task(self._work(tables, rows, models))
        except* MootError as errors:
            raise errors.exceptions[0] from None

    def _episodes_at_once(self, lane: Mapping[str, Setup], models: Sequence[str]) -> int:
        if any(setup.has_human for setup in lane.values()):
            return 1
        return sum(self._models.line(model).gate.most for model in models) or self._models.concurrency or 1

    async def _play_scripted(self, setups: Mapping[str, Setup], rows: Iterator[EpisodeRow]) -> None:
        texts = {id_: setup.model_dump_json() for id_, setup in setups.items()}
        jobs = ((texts[row.setup], row, self._stored_steps(row)) for row in rows)
        # Other processes cannot import a game that was defined in a notebook.
        only_here = any(setup.game.startswith("python:__main__:") for setup in setups.values())
        for finished in map(_play_scripted, jobs) if only_here else map_on_cores(_play_scripted, jobs):
            self._finish(finished)
            await asyncio.sleep(0)

    async def _work(self, tables: Mapping[str, Table], rows: Iterator[EpisodeRow], models: Sequence[str]) -> None:
        for row in rows:
            if self._over_budget or any(self._models.line(model).stopped for model in models):
                return
            self._lengths[row.id] = tables[row.setup].usual_length
            try:
                self._finish(await tables[row.setup].play(row, self._stored_steps(row), self._models, self._save))
            except (ProviderFailure, PlayerFailure) as failure:
                self._over_budget |= isinstance(failure, OverBudget)
                self._episodes.interrupt(row.id, str(failure))
                self._progress.problems[str(failure)] += 1
            finally:
                del self._lengths[row.id]
                self._progress.under_way.pop(row.id, None)

    def _stored_steps(self, row: EpisodeRow) -> list[Recorded]:
        return [] if row.status == "pending" else self._episodes.steps(row.id)

    async def _save(self, episode: str, steps: Sequence[Recorded]) -> None:
        self._episodes.add_steps(episode, steps)
        self._progress.under_way[episode] = min(0.99, (steps[-1].step + 1) / self._lengths[episode])

    def _finish(self, finished: Finished) -> None:
        self._episodes.finish(finished)
        self._progress.complete += 1


def _play_scripted(job: tuple[str, EpisodeRow, list[Recorded]]) -> Finished:
    setup, row, stored = job
    return _table(setup).play_scripted(row, stored)


@lru_cache(maxsize=1024)
def _table(setup: str) -> Table:
    return Table(Setup.model_validate_json(setup))
