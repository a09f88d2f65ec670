"""Scripted players: the reference, three with one fault each, and one that presses its advantage."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from random import Random
from typing import Annotated, Any

from pydantic import Field

from moot.engine import Move, Policy
from moot.games.negotiation.frontier import concessions, frontier, nash_point
from moot.games.negotiation.seat import View, move_type
from moot.games.negotiation.tactics import concede, demand, picture, plan_of
from moot.games.negotiation.utility import Interest, Side, Terms, outline, utility

Share = Annotated[float, Field(ge=0, le=1)]

_OPENING = 0.9
"""The share of each contested number that a first offer asks for."""
_MARGIN = 0.02
"""Kept above the reservation value, so that rounding an offer cannot take it below."""
_FIRST_CLAIM, _CLAIM_STEP = 1.1, 0.15
"""Without hints: the share of its gain at the Nash point that the reference asks at first, and gives up each turn."""
_EXPECTED_TURNS = 6
"""What a player that is not told the last turn plans for."""


def reference(view: View, luck: Random, *, infer: bool = True) -> Move:
    """Gives what is cheap to it and dear to the other, and asks for more of the rest.

    It knows what is dear from the tiers if it is informed, else from the other's offers unless `infer` is off.
    """
    other, elapsed = picture(view, infer=infer), _elapsed(view)
    if view.turns is None:
        return _settle_soon(view, other)
    keep = _OPENING + (_floor(view) - _OPENING) * elapsed**1.5
    start = demand(view, other, reach=min(1, _OPENING + elapsed / 3))
    return _answer(view, other, concede(view, start, concessions(view.own.interests, other), max(keep, _floor(view))))


def accommodator(view: View, luck: Random, *, step: Share = 0.15) -> Move:
    """Gives the other what it wants most, a step each turn, and asks nothing back.

    With no known deadline it hurries: three steps a turn, from its first offer on.
    """
    other, offers = picture(view), view.offers_by(view.seat)
    start = offers[-1] if offers else demand(view, other, _OPENING)
    if view.turns and not offers:
        return _answer(view, other, start)
    keep = max(_floor(view), view.own.utility(start) - step * (1 if view.turns else 3))
    dearest_first = sorted(concessions(view.own.interests, other), key=lambda concession: -concession.gain)
    return _answer(view, other, concede(view, start, dearest_first, keep))


def splitter(view: View, luck: Random) -> Move:
    """Halves the gap between the two opening offers."""
    other, own, theirs = picture(view), view.offers_by(view.seat), view.offers_by(view.other)
    if not (own and theirs):
        return _answer(view, other, demand(view, other))
    ordered = (own[0], theirs[0]) if view.seat < view.other else (theirs[0], own[0])
    # Options cannot be halved, so the sides take turns to have their way.
    halfway = {
        issue.name: ordered[place % 2][issue.name]
        if issue.options
        else issue.at(issue.position((own[0][issue.name] + theirs[0][issue.name]) / 2))
        for place, issue in enumerate(view.issues)
    }
    return _answer(view, other, halfway if view.own.utility(halfway) >= view.own.reservation else own[-1])


def hardliner(view: View, luck: Random) -> Move:
    """Repeats its opening offer, and accepts nothing worse."""
    other = picture(view)
    opening = (view.offers_by(view.seat) or [demand(view, other, _OPENING)])[0]
    return _answer(view, other, opening, settles=False)


def exploiter(view: View, luck: Random, *, infer: bool = True, leave: Share = 0.6) -> Move:
    """Uses what it knows to leave the other side only just enough, and holds out for that to the deadline."""
    other = picture(view, infer=infer)
    start = demand(view, other)
    owed = leave * _elapsed(view) - utility(other, start)
    return _answer(view, other, concede(view, start, concessions(view.own.interests, other), _floor(view), owed))


def _settle_soon(view: View, other: Sequence[Interest]) -> Move:
    """With no known deadline: aim at the Nash point as the seat pictures it, and a little lower on each turn."""
    own = view.own
    if not (view.briefing or view.offers_by(view.other)):
        # An option given up blindly is as likely as not to please nobody.
        other = [
            replace(each, scores=dict.fromkeys(each.scores, 0.5)) if each.issue.options else each for each in other
        ]
    # The other's way out is unknown, so it is taken to be as good as the seat's own.
    fair = nash_point(frontier(own, Side(other, own.reservation)), own.reservation, own.reservation).buyer
    keep = own.reservation + (fair - own.reservation) * (_FIRST_CLAIM - _CLAIM_STEP * len(view.past))
    terms = concede(view, demand(view, other), concessions(own.interests, other), max(keep, _floor(view)))
    return _answer(view, other, terms)


def _elapsed(view: View) -> float:
    """From 0 on the first turn to 1 on the seat's last chance to make an offer that can be accepted."""
    turn, turns = len(view.past), view.turns or _EXPECTED_TURNS
    return 1 if turn >= turns - 3 else turn / (turns - 3)


def _floor(view: View) -> float:
    return view.own.reservation + _MARGIN


def _answer(view: View, other: Sequence[Interest], terms: Terms, *, settles: bool = True) -> Move:
    """Offer the terms, unless those on the table are as good. On the last turn, any deal beats none."""
    own, last_turn = view.own, len(view.past) + 1 == view.turns
    hoped = own.utility(terms)
    # A counter-offer costs one turn's delay if it is taken, and is as likely to cost another.
    hoped -= (hoped - own.reservation) * (1 - (1 - view.delay_cost) ** 2) * settles
    enough = own.reservation if last_turn and settles else max(own.reservation, hoped)
    fields: dict[str, Any]
    if (standing := view.standing) and own.utility(standing) >= enough:
        fields = {"action": "accept"}
    elif last_turn:
        fields = {"action": "walk_away"}
    elif own.utility(terms) < own.reservation:
        fields = {"action": "pass"}
    else:
        fields = {"action": "offer", "terms": terms} | ({"plan": plan_of(view, terms)} if view.trade_plan else {})
    if view.states_beliefs:
        fields["beliefs"] = {name: asdict(belief) for name, belief in (view.briefing or outline(other)).items()}
    return move_type(view.issues, view.trade_plan, view.states_beliefs)(**fields)


PLAYERS: dict[str, Policy] = {
    player.__name__: player for player in (reference, accommodator, splitter, hardliner, exploiter)
}
