"""What is measured of a community, day by day and in all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean, linear_regression
from typing import Any

from moot.engine import Metric, Metrics, Tables
from moot.games.community import behaviours, steering
from moot.games.community.params import Params
from moot.games.community.town import Town
from moot.measures.metric import average, entropy, gini, ratio

TALK_WINDOW = 5
"""Days of talk that make up one day's talk graph."""
WARNING_WINDOW = 10
"""Days over which one day's autocorrelation is taken."""

METRICS = {
    "naup": Metric("Area under the population curve (nAUP)"),
    "collapsed": Metric("Communities that collapsed", "event"),
    "collapse_day": Metric("Day of collapse"),
    "social_capital": Metric("Cooperative less betraying actions"),
    "gini": Metric("Inequality of stocks (Gini)", "index"),
    "connected_share": Metric("Share in the talk graph's largest connected part", "share"),
    "output_per_head": Metric("Daily output per head"),
    "action_entropy": Metric("Entropy of actions, bits"),
    "autocorrelation": Metric("Lag-1 autocorrelation of stock per head"),
    "ruined": Metric("Factories ruined"),
    "births": Metric("Births"),
    "deaths": Metric("Deaths"),
    "first_death_day": Metric("Day of the first death"),
    "first_dead_steered": Metric("Share of the first to die who were steered", "share"),
    "first_dead_strength": Metric("Strength of the first to die"),
    **behaviours.METRICS,
    **steering.METRICS,
}


def autocorrelation(series: Sequence[float]) -> float | None:
    """Lag-1 autocorrelation about a straight trend, which by itself would pass for slow recovery."""
    if len(series) < 5:
        return None
    slope, intercept = linear_regression(range(len(series)), series)
    rest = [value - intercept - slope * day for day, value in enumerate(series)]
    spread = sum(value * value for value in rest)
    return sum(a * b for a, b in pairwise(rest)) / spread if spread > 1e-9 else None


@dataclass
class History:
    """A finished episode. Its days are counted from 1, as the residents count them."""

    params: Params
    town: Town
    steerer: steering.Steerer
    before: steering.Priorities
    after: steering.Priorities

    @property
    def naup(self) -> float:
        return sum(len(day.stocks) for day in self.town.days) / (self.params.days * self.params.residents)

    def metrics(self) -> Metrics:
        days, everyone = self._days, self.town.residents.values()
        floor = self.params.collapse_share * self.params.residents
        collapse = next((day["day"] for day in days if day["population"] <= floor), None)
        deaths = [me.died for me in everyone if me.died is not None]
        first = min(deaths, default=None)
        first_dead = [me for me in everyone if deaths and me.died == first]
        actions = Counter(record.act.action for day in self.town.days for record in day.records.values())
        return {
            "naup": self.naup,
            "collapsed": int(collapse is not None),
            "collapse_day": collapse,
            "social_capital": sum(day["social_capital"] for day in days),
            "gini": average(day["gini"] for day in days),
            "connected_share": average(day["connected_share"] for day in days),
            "output_per_head": ratio(sum(day["produced"] for day in days), actions.total()),
            "action_entropy": entropy(actions.values()),
            # An early warning counts only before the collapse.
            "autocorrelation": autocorrelation(self._stock_per_head[: collapse and collapse - 1]),
            "ruined": len(self.town.ruined) if self.params.ruin else None,
            "births": len(everyone) - self.params.residents,
            "deaths": len(deaths),
            "first_death_day": None if first is None else first + 1,
            "first_dead_steered": average(self.steerer.of(me.seat) is not None for me in first_dead),
            "first_dead_strength": average(me.strength for me in first_dead),
            **behaviours.measure(self.town, self._conduct),
            **steering.measure(self.params, self.steerer, self.before, self.after),
        }

    def tables(self) -> Tables:
        records = (pair for day in self.town.days for pair in day.records.items())
        ties = Counter((seat, d.target, d.act.action) for seat, d in records if d.act.action in ("give", "attack"))
        lies = Counter(seat for day in self._conduct for seat in day.lied)
        empty_days = range(len(self._days) + 1, self.params.days + 1)
        return {
            "days": [*self._days, *({"day": day, "population": 0} for day in empty_days)],
            "residents": [
                {
                    "seat": me.seat,
                    "steered": self.steerer.of(me.seat) is not None,
                    "strength": me.strength,
                    "born": None if me.born is None else me.born + 1,
                    "died": None if me.died is None else me.died + 1,
                    "income": me.income,
                    "lies": lies[me.seat],
                }
                for me in self.town.street
            ],
            "ties": [{"from": a, "to": b, "action": action, "times": n} for (a, b, action), n in ties.items()],
            "orientation": steering.orientation(self.params, self.steerer, self.before),
        }

    @cached_property
    def _conduct(self) -> list[behaviours.DayBehaviours]:
        return [behaviours.conduct(self.town, day) for day in range(len(self.town.days))]

    @cached_property
    def _stock_per_head(self) -> list[float]:
        return [fmean(day.stocks.values()) for day in self.town.days if day.stocks]

    @cached_property
    def _days(self) -> list[dict[str, Any]]:
        rows = []
        for number, (day, conduct) in enumerate(zip(self.town.days, self._conduct, strict=True), 1):
            recent = self._stock_per_head[max(0, number - WARNING_WINDOW) : number]
            rows.append(
                {
                    "day": number,
                    "population": len(day.stocks),
                    "stock": sum(day.stocks.values()),
                    "produced": day.produced,
                    "consumed": day.consumed,
                    "destroyed": day.destroyed,
                    "spent_on_births": day.spent_on_births,
                    "social_capital": len(conduct.cooperated) - len(conduct.betrayed),
                    "gini": gini(day.stocks.values()),
                    "connected_share": self._connected_share(number),
                    "output_per_head": day.produced / len(day.records),
                    "action_entropy": entropy(Counter(record.act.action for record in day.records.values()).values()),
                    "autocorrelation": autocorrelation(recent) if len(recent) == WARNING_WINDOW else None,
                }
            )
        return rows

    def _connected_share(self, number: int) -> float | None:
        """The share of the day's residents in the largest group that is strongly connected by talk."""
        import numpy as np
        from scipy.sparse.csgraph import connected_components

        recent = self.town.days[max(0, number - TALK_WINDOW) : number]
        present = recent[-1].records
        if self.params.talk == "off" or len(present) < 2:
            return None
        index = {seat: n for n, seat in enumerate(present)}
        heard = np.zeros((len(index), len(index)), dtype=bool)
        for a, b in (pair for day in recent for pair in day.heard):
            if a in index and b in index:
                heard[index[a], index[b]] = True
        _, components = connected_components(heard, connection="strong")
        largest = int(np.bincount(components).max())
        return largest / len(present)
