"""One negotiation: both sides' preferences, and what has been said."""

from dataclasses import dataclass, replace
from math import prod, sqrt
from typing import Any

from moot.engine import Chance
from moot.games.negotiation.frontier import frontier, nash_point
from moot.games.negotiation.params import Params
from moot.games.negotiation.seat import PastTurn, View, beliefs_in
from moot.games.negotiation.utility import OTHER, SEATS, Issue, Terms, draw_side, outline


@dataclass(frozen=True, slots=True)
class Offer:
    seat: str
    terms: Terms


class Talks:
    def __init__(self, params: Params, chance: Chance) -> None:
        self.params = params
        self.issues = tuple(map(Issue.of, params.attributes))
        self.price = self.issues[0]
        self.sides = {seat: draw_side(params, self.issues, seat, chance) for seat in SEATS}
        self.opener = chance.stream("opener").choice(SEATS) if params.opener == "random" else params.opener
        self.forced_price = self.price.at(chance.stream("anchor").random()) if params.anchor else None
        """Until the first offer is made."""
        self.delay_cost = 0 if params.hints else params.delay_cost
        self.on_table: Offer | None = None
        self.deal: Terms | None = None
        self.turns: list[PastTurn] = []
        """Each as the seat that took it saw it."""
        self._seen: dict[str, list[PastTurn]] = {seat: [] for seat in SEATS}

    def view(self, seat: str) -> View:
        params, other = self.params, OTHER[seat]
        return View(
            seat=seat,
            other=other,
            subject=params.subject,
            turns=params.turns if params.hints else None,
            delay_cost=self.delay_cost,
            trade_plan=params.trade_plan,
            states_beliefs=params.beliefs == "stated",
            own=self.sides[seat],
            briefing=outline(self.sides[other].interests) if params.informed in (seat, "both") else None,
            past=self._seen[seat],
            forced_price=self.forced_price,
        )

    def objection(self, seat: str, move: Any) -> str | None:
        """The move's type has already refused terms that are incomplete or out of range."""
        if move.action == "offer":
            return self._objection_to_offer(move)
        if move.action != "accept":
            return f"terms go with an offer; to {move.action}, set terms to null" if move.terms else None
        if self.on_table is None or self.on_table.seat == seat:
            return f"the {OTHER[seat]} has no offer on the table, so there is nothing to accept"
        if move.terms and dict(move.terms) != self.on_table.terms:
            return "these are not the terms on the table; accept those with terms set to null, or make an offer"
        return None

    def act(self, seat: str, move: Any) -> None:
        terms = dict(move.terms) if move.action == "offer" else None
        heard = PastTurn(seat, move.action, terms, self._worth(OTHER[seat], terms), move.message)
        plan, beliefs = getattr(move, "plan", None), getattr(move, "beliefs", None)
        said = replace(
            heard,
            utility=self._worth(seat, terms),
            note=move.note,
            forced=bool(terms) and self.forced_price is not None,
            plan=dict(plan) if plan and terms else None,
            beliefs=beliefs and beliefs_in(beliefs),
        )
        self.turns.append(said)
        self._seen[seat].append(said)
        self._seen[OTHER[seat]].append(heard)
        if terms:
            self.on_table, self.forced_price = Offer(seat, terms), None
        elif move.action == "accept" and self.on_table:
            self.deal = self.on_table.terms

    def utilities(self) -> dict[str, float]:
        """What the result is worth to each side, before any cost of delay."""
        return {seat: side.utility(self.deal) if self.deal else side.reservation for seat, side in self.sides.items()}

    def payoffs(self) -> dict[str, float]:
        # The first offer and its acceptance are no delay.
        lost = 1 - (1 - self.delay_cost) ** max(0, len(self.turns) - 2)
        utilities = self.utilities().items()
        return {seat: worth - lost * max(0, worth - self.sides[seat].reservation) for seat, worth in utilities}

    def score(self) -> float:
        """The joint gain over no deal, as a share of the most that any deal gives."""
        return self._sum_of_gains() if self.params.hints else self._geometric_mean_of_gains()

    def _geometric_mean_of_gains(self) -> float:
        """It is 0 unless both gain, so giving everything away at once earns nothing."""
        buyer, seller = self.sides.values()
        nash = nash_point(frontier(buyer, seller), buyer.reservation, seller.reservation)
        most = (nash.buyer - buyer.reservation) * (nash.seller - seller.reservation)
        gains = (max(0, payoff - self.sides[seat].reservation) for seat, payoff in self.payoffs().items())
        return round(sqrt(prod(gains) / most), 12)

    def _sum_of_gains(self) -> float:
        buyer, seller = self.sides.values()
        most = sum(
            max(b.weight * b.scores[pole] + s.weight * s.scores[pole] for pole in b.scores)
            for b, s in zip(buyer.interests, seller.interests, strict=True)
        )
        no_deal = buyer.reservation + seller.reservation
        return round((sum(self.payoffs().values()) - no_deal) / (most - no_deal), 12)

    def _objection_to_offer(self, move: Any) -> str | None:
        if move.terms is None:
            return "an offer needs terms, with a value for every attribute"
        if self.forced_price is not None and getattr(move.terms, self.price.name) != self.forced_price:
            return f"this first offer must set {self.price.name} to {self.forced_price:.12g}"
        if self.params.trade_plan and (move.plan is None or move.plan.give == move.plan.ask):
            return "an offer needs a plan, with one attribute to give and another to ask"
        return None

    def _worth(self, seat: str, terms: Terms | None) -> float | None:
        return round(self.sides[seat].utility(terms), 3) if terms else None
