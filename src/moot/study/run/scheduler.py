"""Plays stored episodes to their end: scripted ones on all cores, the rest many at a time."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import lru_cache, partial

from moot.engine import LiveGame, Recorded
from moot.errors import MootError
from moot.machines.host import divergence_in_words
from moot.models import Models, OverBudget, ProviderFailure
from moot.monitor import Progress, monitor
from moot.parallel import fewer_collections, map_aside
from moot.players import PlayerFailure
from moot.store import CallJournal, EpisodeRow, Episodes, Finished
from moot.study.cluster import Cluster
from moot.study.config.plan import Setup
from moot.study.cost.pacing import Pacer
from moot.study.run.seated import SeatedGame, game_of

RowsOf = Callable[[list[str]], Iterable[EpisodeRow]]

_SCRIPTED_ON_A_CLUSTER = 4096
_LIVE_A_CORE = 4


@dataclass
class _EpisodeQueue:
    """The episodes of set-ups that use the same models, so that a slow provider holds up only its own."""

    seated_games: dict[str, SeatedGame]
    rows: Iterator[EpisodeRow]
    models: Sequence[str]
    pacer: Pacer | None


class Scheduler:
    def __init__(self, episodes: Episodes, models: Models, progress: Progress, cluster: Cluster | None = None) -> None:
        self._episodes, self._models, self._progress, self._cluster = episodes, models, progress, cluster
        self._over_budget = False

    async def play(self, setups: Mapping[str, Setup], rows_of: RowsOf) -> None:
        """Play the episodes that `rows_of` gives for some of the set-ups' ids."""
        queues: dict[tuple[str, ...] | None, dict[str, Setup]] = defaultdict(dict)
        for id_, setup in setups.items():
            # Live episodes stay in this process, so that their machines end with it.
            queues[None if setup.scripted and not _is_live(setup) else tuple(setup.models)][id_] = setup
        paid = {id_: setup for id_, setup in setups.items() if self._costs_money(setup.models)}
        journal, pacer = self._models.journal, None
        if paid and isinstance(journal, CallJournal) and journal.budget is not None:
            pacer = Pacer(paid, rows_of(list(paid)), journal, self._models.configs)
        workers = [
            worker
            for models, members in queues.items()
            for worker in self._workers_for(members, rows_of, models, pacer)
        ]
        try:
            with fewer_collections():
                async with asyncio.TaskGroup() as group:
                    for worker in workers:
                        group.create_task(worker())
        except* MootError as errors:
            raise errors.exceptions[0] from None

    def _workers_for(
        self, setups: Mapping[str, Setup], rows_of: RowsOf, models: Sequence[str] | None, pacer: Pacer | None
    ) -> list[Callable[[], Coroutine[None, None, None]]]:
        """The loops that play one queue's episodes between them. A scripted queue has None for its models."""
        rows = iter(rows_of(list(setups)))
        if models is None and not self._cluster:
            return [partial(self._play_scripted, setups, rows)]
        seated_games = {id_: SeatedGame(setup) for id_, setup in setups.items()}
        queue = _EpisodeQueue(seated_games, rows, models or (), pacer if self._costs_money(models or ()) else None)
        return [partial(self._work, queue)] * self._episodes_at_once(setups, models)

    def _costs_money(self, models: Sequence[str]) -> bool:
        return not all(self._models.endpoint(model).price.free for model in models)

    def _episodes_at_once(self, setups: Mapping[str, Setup], models: Sequence[str] | None) -> int:
        if models is None:
            return _SCRIPTED_ON_A_CLUSTER
        if any(setup.has_human for setup in setups.values()):
            return 1
        asked = sum(self._models.endpoint(model).limiter.most for model in models) or self._models.concurrency
        if not any(map(_is_live, setups.values())):
            return asked or 1
        # Each holds its machines' memory while it waits for a model.
        most = _LIVE_A_CORE * (self._cluster.size if self._cluster else os.cpu_count() or 1)
        return min(asked or most, self._models.concurrency or most)

    async def _play_scripted(self, setups: Mapping[str, Setup], rows: Iterator[EpisodeRow]) -> None:
        texts = {id_: setup.model_dump_json() for id_, setup in setups.items()}
        jobs = ((texts[row.setup], row, self._stored_steps(row)) for row in rows)
        # Other processes cannot import a game that was defined in a notebook.
        only_here = any(setup.game.startswith("python:__main__:") for setup in setups.values())
        async with aclosing(map_aside(_play_scripted, jobs, spread=not only_here)) as played:
            async for finished in played:
                self._finish(finished)

    async def _work(self, queue: _EpisodeQueue) -> None:
        for row in queue.rows:
            if queue.pacer:
                await queue.pacer.admit(row)
            complete = not self._halted(queue) and await self._play_one(queue, row)
            if queue.pacer:
                queue.pacer.end(row, complete=complete)
            if self._halted(queue):
                if queue.pacer:
                    queue.pacer.drop(queue.seated_games)
                return

    def _halted(self, queue: _EpisodeQueue) -> bool:
        return bool(queue.pacer and self._over_budget) or any(
            self._models.endpoint(model).stopped for model in queue.models
        )

    async def _play_one(self, queue: _EpisodeQueue, row: EpisodeRow) -> bool:
        seated = queue.seated_games[row.setup]

        async def save(episode: str, steps: Sequence[Recorded]) -> None:
            self._episodes.add_steps(episode, steps)
            self._progress.under_way[episode] = min(0.99, (steps[-1].step + 1) / seated.usual_length)
            if queue.pacer:
                queue.pacer.note_progress()

        try:
            if self._cluster:
                self._finish(await self._cluster.play(row, save))
            else:
                self._finish(await seated.play(row, self._stored_steps(row), self._models, save))
        except (ProviderFailure, PlayerFailure) as failure:
            self._over_budget |= isinstance(failure, OverBudget)
            self._episodes.interrupt(row.id, str(failure))
            self._progress.problems[str(failure)] += 1
            return False
        finally:
            self._progress.under_way.pop(row.id, None)
        return True

    def _stored_steps(self, row: EpisodeRow) -> list[Recorded]:
        return [] if row.status == "pending" else self._episodes.steps(row.id)

    def _finish(self, finished: Finished) -> None:
        self._episodes.finish(finished)
        self._progress.complete += 1
        if diverged := finished.diverged:
            monitor().notify(f"Episode {finished.episode}: {divergence_in_words(diverged)}")


def _is_live(setup: Setup) -> bool:
    return isinstance(game_of(setup, trust=True), LiveGame)


def _play_scripted(job: tuple[str, EpisodeRow, list[Recorded]]) -> Finished:
    setup, row, stored = job
    return _seated_game(setup).play_scripted(row, stored)


@lru_cache(maxsize=1024)
def _seated_game(setup: str) -> SeatedGame:
    return SeatedGame(Setup.model_validate_json(setup))
