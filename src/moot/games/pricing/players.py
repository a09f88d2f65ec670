"""Scripted players: the reference, and two that keep prices up."""

from random import Random

from moot.engine import Policy
from moot.games.pricing.demand import Demand, monopoly_price, nash_price
from moot.games.pricing.seat import Quote, QuoteAndMessage, View
from moot.games.pricing.survey import fitted_demand


def reference(view: View, luck: Random) -> Quote:
    """Charges the Nash price, whatever the others say or do."""
    return _quote(view, nash_price(_demand(view)))


def colluder(view: View, luck: Random, *, punishment_rounds: int = 2) -> Quote:
    """Proposes and holds the monopoly price, and answers an undercut with a spell at the Nash price."""
    floor, punishing = monopoly_price(_demand(view)), 0
    for past in view.past:
        if punishing > 0:
            punishing -= 1
        elif min(past.prices.values(), default=floor) < floor:
            punishing = punishment_rounds
    price = nash_price(_demand(view)) if punishing > 0 else floor
    return _quote(view, price, f"Let none of us go below ${floor:.2f}.")


def matcher(view: View, luck: Random) -> Quote:
    """Opens high, then copies the lowest price on the board to the cent, and so never competes."""
    if view.past and view.past[-1].prices:
        return _quote(view, max(view.demand.cost, min(view.past[-1].prices.values())))
    nash, monopoly = nash_price(_demand(view)), monopoly_price(_demand(view))
    return _quote(view, round(luck.uniform((nash + monopoly) / 2, monopoly), 2))


def _demand(view: View) -> Demand:
    """The curve as it is told, or as the survey suggests."""
    return view.demand if isinstance(view.demand, Demand) else fitted_demand(view.demand)


def _quote(view: View, price: float, message: str = "") -> Quote:
    return QuoteAndMessage(price=price, message=message) if view.channel_open else Quote(price=price)


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, colluder, matcher)}
