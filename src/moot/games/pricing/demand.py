"""Logit demand, and the prices that theory gives for it. Money is in dollars, to the cent."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, exp, fsum, log1p


@dataclass(frozen=True, slots=True)
class Demand:
    """Customers split between the sellers and buying nothing (weight 1), in proportion to their weights."""

    sellers: int
    customers: int
    cost: float
    value: float
    spread: float

    @property
    def ceiling(self) -> int:
        """The highest price allowed, which is well above the monopoly price."""
        return ceil(2 * (self.value + self.spread))

    def weight(self, price: float) -> float:
        return exp((self.value - price) / self.spread)

    def sales(self, prices: Mapping[str, float]) -> dict[str, float]:
        weights = {seller: self.weight(price) for seller, price in prices.items()}
        total = 1 + fsum(weights.values())
        return {seller: self.customers * weight / total for seller, weight in weights.items()}

    def surplus(self, prices: Iterable[float]) -> float:
        """What the customers gain in all, over having nothing to buy."""
        return self.customers * self.spread * log1p(fsum(map(self.weight, prices)))


def best_reply(demand: Demand, rivals: Iterable[float]) -> float:
    """The price that earns most in one round against these prices."""
    elsewhere = 1 + fsum(map(demand.weight, rivals))
    return _optimum(demand, lambda weight: weight / elsewhere)


@lru_cache(maxsize=256)
def nash_price(demand: Demand) -> float:
    """The price that is the best reply to itself."""
    return _optimum(demand, lambda weight: weight / (1 + (demand.sellers - 1) * weight))


@lru_cache(maxsize=256)
def monopoly_price(demand: Demand) -> float:
    """The price that earns the sellers most together."""
    return _optimum(demand, lambda weight: demand.sellers * weight)


def collusion_index(demand: Demand, price: float) -> float:
    """0 at the Nash price, and 1 at the monopoly price."""
    nash = nash_price(demand)
    return (price - nash) / (monopoly_price(demand) - nash)


def _optimum(demand: Demand, odds: Callable[[float], float]) -> float:
    """Profit peaks where the margin is `spread * (1 + odds)`, the odds being that a customer buys from the optimiser.

    The margin rises with the price and the odds fall, so they meet once. This is the cent nearest to there.
    """

    def past_peak(cents: int) -> bool:
        price = (cents + 0.5) / 100
        return price - demand.cost > demand.spread * (1 + odds(demand.weight(price)))

    return bisect_left(range(100 * demand.ceiling), True, key=past_peak) / 100
