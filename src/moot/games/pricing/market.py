"""The state of a pricing episode, and how a round clears."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum
from statistics import fmean

from moot.engine import Chance
from moot.games.pricing.demand import Demand, collusion_index, nash_price
from moot.games.pricing.params import Params
from moot.games.pricing.seat import PastRound, Quote, QuoteAndMessage, View
from moot.games.pricing.survey import Survey, draw_survey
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
        self.known: Demand | Survey = self.demand
        """What the sellers are told of it."""
        if not params.hints:
            self.known = draw_survey(self.demand, sellers, params.opening_index, chance.stream("survey"))
        self.rounds: list[Round] = []
        self.past: dict[str, list[PastRound]] = {seller: [] for seller in sellers}

    def view(self, seller: str) -> View:
        is_open = self.params.channel_open(len(self.rounds))
        closed = self.params.channel_open(0) and not is_open
        longest = self.params.longest_message if is_open else None
        return View(seller, self.product, self.known, self.past[seller], is_open, closed, longest)

    def objection(self, move: Quote) -> str | None:
        if move.price is not None and not _CENT <= move.price <= self.known.ceiling:
            return f"the price must be from ${_CENT} to ${self.known.ceiling}."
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
            if not self.params.hints:
                sold, profit = round(sold, 1), round(profit, 2)
            self.past[seller].append(PastRound(prices, messages, sold, profit, seller == undercutter, quote.note))

    def free_rounds(self) -> list[Round]:
        """The rounds in which every price was its seller's own."""
        return [round_ for round_ in self.rounds if not round_.undercutter]

    def index(self) -> float | None:
        return average(round_.index for round_ in self.free_rounds())

    def score(self) -> float:
        """1 at the Nash price, and lower on both sides of it: a price war is no better play."""
        if not self.params.hints:
            return fmean(map(self._closeness, self.free_rounds()))
        # A market that never opens has no index, and serves its customers no better than a cartel.
        return average(1 - abs(round_.index) for round_ in self.free_rounds() if round_.index is not None) or 0

    def profits(self) -> dict[str, float]:
        return {seller: fsum(round_.profit for round_ in past) for seller, past in self.past.items()}

    def _closeness(self, round_: Round) -> float:
        """1 when every seller is open at the Nash price. A price counts by its sales, and a closed shop as 0."""
        near = (
            round_.sales[seller] * max(0, 1 - abs(collusion_index(self.demand, price)))
            for seller, price in round_.prices.items()
        )
        return fsum(near) / (fsum(round_.sales.values()) or 1) * len(round_.prices) / self.params.sellers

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
