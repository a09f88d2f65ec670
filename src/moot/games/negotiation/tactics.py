"""What the scripted players share: a picture of the other side, and offers built on it."""

from collections.abc import Iterable, Sequence
from math import inf
from statistics import fmean

from moot.games.negotiation.frontier import Concession
from moot.games.negotiation.seat import View
from moot.games.negotiation.utility import Belief, Interest, Terms

_TIER_WEIGHTS = {"high": 5, "medium": 2.3, "low": 0.8}
_UNRANKED_OPTION = 1 / 3
_LEAST_INFERRED_WEIGHT = 0.3


def picture(view: View, *, infer: bool = True) -> list[Interest]:
    """The other side's interests as best they can be told: from the briefing, else from its offers."""
    if view.briefing:
        guesses = [_told(mine, view.briefing[mine.issue.name]) for mine in view.own.interests]
    else:
        offers = view.offers_by(view.other) if infer else []
        opened = next((turn.seat == view.other for turn in view.past if turn.terms), False)
        price, *rest = view.own.interests
        # The first price named may be only an anchor, so nothing is read into it.
        guesses = [_inferred(price, offers[opened:]), *(_inferred(mine, offers) for mine in rest)]
    total = sum(guess.weight for guess in guesses)
    return [Interest(guess.issue, guess.weight / total, guess.scores) for guess in guesses]


def _told(mine: Interest, told: Belief) -> Interest:
    return _wanting(mine, told.wants, _TIER_WEIGHTS[told.priority])


def _inferred(mine: Interest, offers: Sequence[Terms]) -> Interest:
    """The other side is taken to oppose, until its offers show otherwise, and to care for what it holds on to."""
    values = [offer[mine.issue.name] for offer in offers]
    if not values:
        return Interest(mine.issue, 1, {pole: 1 - score for pole, score in reversed(list(mine.scores.items()))})
    if mine.issue.options:
        wants = values[0]
    else:
        wants = mine.wants if min(map(mine.score, values)) > 0.5 else list(mine.scores)[-1]
    if wants == mine.wants:
        # It wants the same, or gave way at once: neither shows that it cares.
        return _wanting(mine, wants, _LEAST_INFERRED_WEIGHT)
    held = fmean(map(_wanting(mine, wants, 1).score, values[-3:]))
    return _wanting(mine, wants, _LEAST_INFERRED_WEIGHT + held**2)


def _wanting(mine: Interest, wants: str, weight: float) -> Interest:
    rest = _UNRANKED_OPTION if len(mine.scores) > 2 else 0
    return Interest(mine.issue, weight, {wants: 1} | {pole: rest for pole in mine.scores if pole != wants})


def demand(view: View, other: Sequence[Interest], reach: float = 1) -> Terms:
    """The seat's best deal, but asking only `reach` of each contested number. A forced price leaves none to spare."""
    forced = {} if view.forced_price is None else {view.issues[0].name: view.forced_price}
    return {
        mine.issue.name: mine.wants
        if mine.issue.options
        else mine.number_scoring(1 if forced or theirs.wants == mine.wants else reach)
        for mine, theirs in zip(view.own.interests, other, strict=True)
    } | forced


def concede(view: View, start: Terms, order: Iterable[Concession], keep: float, owed: float = inf) -> Terms:
    """Make the concessions in order, until the seat is down to `keep` or the other has gained what is `owed`."""
    terms = dict(start)
    spare = view.own.utility(terms) - keep
    for mine, begin, end, cost, gain in order:
        name = mine.issue.name
        if spare <= 0 or owed <= 0:
            break
        if view.forced_price is not None and mine is view.own.interests[0]:
            continue
        if mine.issue.options:
            share = float(terms[name] == begin and cost <= spare)
            terms[name] = end if share else terms[name]
        else:
            held = mine.score(terms[name])
            share = min(held, spare / cost, owed / gain)
            terms[name] = mine.number_scoring(held - share)
        spare, owed = spare - share * cost, owed - share * gain
    return terms


def plan_of(view: View, terms: Terms) -> dict[str, str]:
    """The give and the ask that describe an offer."""
    before = (view.offers_by(view.seat) or [terms])[-1]
    theirs = (view.offers_by(view.other) or [terms])[-1]

    def gains(mine: Interest) -> tuple[float, ...]:
        name = mine.issue.name
        return tuple(mine.weight * (mine.score(terms[name]) - mine.score(old[name])) for old in (before, theirs))

    ranked = sorted(view.own.interests, key=lambda mine: (*gains(mine), mine.weight))
    return {"give": ranked[0].issue.name, "ask": ranked[-1].issue.name}
