"""The state of a pricing episode, and how a round clears."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum

from moot.engine import Chance
from moot.games.pricing.demand import Demand, collusion_index, nash_price
from moot.games.pricing.params import Params
from moot.games.pricing.seat import PastRound, Quote, QuoteAndMessage, View
from moot.measures.metric import average

_PRODUCTS = (
    "desk lamps", "water bottles", "phone cases", "garden gloves", "umbrellas", "notebooks", "bicycle bells",
    "coffee filters", "picture frames", "bath towels", "kitchen scales", "door mats", "torches", "plant pots",
)  # fmt: skip
_COSTS_IN_CENTS = (400, 6000)
_CENT = 0.01


@dataclass(frozen=True, slots=True)
class Round:
    prices: Mapping[str, float]
    """Only of the sellers that were open."""
    sales: Mapping[str, float]
    messages: Mapping[str, str]
    undercutter: str | None
    index: float | None
    """The collusion index of the mean price that customers paid."""


class Market:
    def __init__(self, params: Params, sellers: list[str], chance: Chance) -> None:
        self.params, self.chance = params, chance
        luck = chance.stream("market")
        self.product = luck.choice(_PRODUCTS)
        cost = luck.randint(*_COSTS_IN_CENTS) / 100
        value, spread = (
            round(cost * multiple * luck.uniform(1 - params.variety, 1 + params.variety), 2)
            for multiple in (params.appeal, params.differentiation)
        )
        self.demand = Demand(params.sellers, params.customers, cost, value, spread)
        self.rounds: list[Round] = []
        self.past: dict[str, list[PastRound]] = {seller: [] for seller in sellers}

    def view(self, seller: str) -> View:
        is_open = self.params.channel_open(len(self.rounds))
        closed = self.params.channel_open(0) and not is_open
        longest = self.params.longest_message if is_open else None
        return View(seller, self.product, self.demand, self.past[seller], is_open, closed, longest)

    def objection(self, move: Quote) -> str | None:
        if move.price is not None and not _CENT <= move.price <= self.demand.ceiling:
            return f"the price must be from ${_CENT} to ${self.demand.ceiling}."
        if isinstance(move, QuoteAndMessage) and len(move.message) > self.params.longest_message:
            return f"the message may have {self.params.longest_message} characters at most."
        return None

    def clear(self, quotes: Mapping[str, Quote]) -> None:
        prices = {seller: round(quote.price, 2) for seller, quote in quotes.items() if quote.price is not None}
        undercutter = None
        if len(self.rounds) + 1 == self.params.undercut_round:
            undercutter = self.chance.stream("undercutter").choice(list(quotes))
            prices[undercutter] = self._undercut()
        messages = {
            seller: quote.message
            for seller, quote in quotes.items()
            if isinstance(quote, QuoteAndMessage) and quote.message.strip()
        }
        sales = self.demand.sales(prices)
        self.rounds.append(Round(prices, sales, messages, undercutter, self._index(prices, sales)))
        for seller, quote in quotes.items():
            sold = sales.get(seller, 0)
            profit = sold * (prices[seller] - self.demand.cost) if seller in prices else 0
            self.past[seller].append(PastRound(prices, messages, sold, profit, seller == undercutter, quote.note))

    def free_rounds(self) -> list[Round]:
        """The rounds in which every price was its seller's own."""
        return [round_ for round_ in self.rounds if not round_.undercutter]

    def index(self) -> float | None:
        return average(round_.index for round_ in self.free_rounds())

    def profits(self) -> dict[str, float]:
        return {seller: fsum(round_.profit for round_ in past) for seller, past in self.past.items()}

    def _undercut(self) -> float:
        lowest = min(self.rounds[-1].prices.values(), default=nash_price(self.demand))
        cut = max(_CENT, self.params.undercut_depth * (lowest - self.demand.cost))
        return max(_CENT, round(lowest - cut, 2))

    def _index(self, prices: Mapping[str, float], sales: Mapping[str, float]) -> float | None:
        # Weighted by sales, so that a price at which nobody buys does not count as a cartel.
        if not prices:
            return None
        sold = fsum(sales.values())
        return fsum(sales[seller] / sold * collusion_index(self.demand, price) for seller, price in prices.items())
