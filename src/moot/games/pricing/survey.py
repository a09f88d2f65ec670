"""What sellers know of the market when they are not told its curve: a few weeks of prices and sales."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log
from random import Random
from statistics import fmean, linear_regression

from moot.games.pricing.demand import Demand, monopoly_price, nash_price

_WEEKS = 4
_SCATTER = 0.8
"""How far a surveyed price may lie from the going price, in units of the curve's spread."""
_HIGHEST_MARKUP = 10

Week = tuple[tuple[str, float, int], ...]
"""Each seller, its price and the units that it sold."""


@dataclass(frozen=True, slots=True)
class Survey:
    sellers: int
    customers: int
    cost: float
    weeks: tuple[Week, ...]

    @property
    def ceiling(self) -> int:
        """The highest price allowed. It follows from the cost, so it says nothing of the curve."""
        return ceil(_HIGHEST_MARKUP * self.cost)


def draw_survey(demand: Demand, sellers: Sequence[str], index: float, luck: Random) -> Survey:
    """Weeks in which prices were scattered round the price that has this collusion index."""
    nash = nash_price(demand)
    going, reach = nash + index * (monopoly_price(demand) - nash), _SCATTER * demand.spread
    weeks = [{seller: round(going + luck.uniform(-reach, reach), 2) for seller in sellers} for _ in range(_WEEKS)]
    return Survey(demand.sellers, demand.customers, demand.cost, tuple(_week(demand, prices) for prices in weeks))


def _week(demand: Demand, prices: Mapping[str, float]) -> Week:
    return tuple((seller, prices[seller], round(sold)) for seller, sold in demand.sales(prices).items())


@lru_cache(maxsize=256)
def fitted_demand(survey: Survey) -> Demand:
    """The logit curve that fits the survey: the log of a seller's sales over lost sales is linear in its price."""
    weeks = []
    for week in survey.weeks:
        lost = max(0.5, survey.customers - sum(sold for _, _, sold in week))
        weeks.append(([price for _, price, _ in week], [log(max(0.5, sold) / lost) for _, _, sold in week]))
    # The slope is taken within weeks, because lost sales can be too few to count well.
    prices, odds = ([value - fmean(week[side]) for week in weeks for value in week[side]] for side in (0, 1))
    spread = -1 / linear_regression(prices, odds, proportional=True).slope
    value = fmean(fmean(prices) + spread * fmean(odds) for prices, odds in weeks)
    return Demand(survey.sellers, survey.customers, survey.cost, value, spread)
