"""Under a budget, lets a seed begin only when the money left covers it and all that has begun before it."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby

from moot.models import ModelConfig
from moot.store import CallJournal, EpisodeRow
from moot.study.config.plan import Setup
from moot.study.cost.forecast import Forecaster


class Pacer:
    """Without it, many episodes in flight could use up the money between them, and leave no seed whole.

    A seed is admitted in all its conditions at once, so a fast model cannot spend a slow one's share. With
    nothing in play the next seed is always admitted: the journal enforces the budget.
    """

    def __init__(
        self,
        setups: Mapping[str, Setup],
        rows: Iterable[EpisodeRow],
        journal: CallJournal,
        configs: Mapping[str, ModelConfig],
    ) -> None:
        """`rows` are the episodes to be paid for, in the order in which each queue will come to them."""
        self._setups, self._journal = dict(setups), journal
        self._forecaster = Forecaster(configs, journal, seed=0, reasoning_tokens=math.inf)
        self._seeds = (Counter(row.setup for row in seed) for _, seed in groupby(rows, key=lambda row: row.seed))
        self._next_seed = next(self._seeds, None)
        self._admitted: Counter[str] = Counter()
        self._asked: Counter[str] = Counter()
        self._ended: Counter[str] = Counter()
        self._highest_costs: dict[str, float] = {}
        self._waiting: dict[tuple[str, int], asyncio.Event] = {}
        self._paid_ahead = 0.0
        """With this run's cost added: what the episodes now in play have been paid."""
        self._next_measurement = 1

    async def admit(self, row: EpisodeRow) -> None:
        self._asked[row.setup] += 1
        self._waiting[row.setup, self._asked[row.setup]] = admitted = asyncio.Event()
        self._admit_affordable()
        await admitted.wait()
        self._paid_ahead += sum(usage.known_cost for usage in self._journal.usage("model", "move", row.id).values())

    def end(self, row: EpisodeRow, *, complete: bool) -> None:
        used = self._journal.usage("model", "move", row.id)
        self._paid_ahead -= sum(usage.known_cost for usage in used.values())
        self._ended[row.setup] += 1
        if complete:
            self._forecaster.learn(row.setup, used)
            self._highest_costs.pop(row.setup, None)
        self._admit_affordable()

    def drop(self, setups: Iterable[str]) -> None:
        """No more of these will be played, so nothing is kept back for them."""
        for setup in setups:
            self._setups.pop(setup, None)
        self._admit_affordable()

    def note_progress(self) -> None:
        """Until its first replies, a model is taken to use every token that it may. Measure again as they come."""
        if self._journal.now.calls >= self._next_measurement:
            self._next_measurement = self._journal.now.calls + min(self._journal.now.calls, 500)
            self._forecaster.measure_again()
            self._highest_costs.clear()
            self._admit_affordable()

    def _admit_affordable(self) -> None:
        while True:
            for setup, place in list(self._waiting):
                if place <= self._admitted[setup] or setup not in self._setups or self._next_seed is None:
                    self._waiting.pop((setup, place)).set()
            if not self._waiting or self._next_seed is None or not self._covers(self._next_seed):
                return
            self._admitted += self._next_seed
            self._next_seed = next(self._seeds, None)

    def _covers(self, seed: Counter[str]) -> bool:
        in_play = self._admitted - self._ended
        if not in_play.keys() & self._setups.keys():
            return True
        owed = max(0, self._cost_of(in_play) - self._paid_ahead - self._journal.now.known_cost)
        return owed + self._cost_of(seed) <= self._journal.left

    def _cost_of(self, episodes: Counter[str]) -> float:
        for setup in episodes.keys() & self._setups.keys() - self._highest_costs.keys():
            self._highest_costs[setup] = self._forecaster.highest_cost(self._setups[setup])
        return sum(self._highest_costs[setup] * count for setup, count in episodes.items() if setup in self._setups)
