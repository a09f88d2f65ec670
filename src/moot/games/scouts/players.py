"""Scripted players: the reference, and two with one fault each."""

from collections.abc import Container, Iterator
from itertools import combinations
from math import log
from random import Random
from statistics import fmean

from moot.engine import Move, Policy
from moot.games.scouts.seat import Assessment, Choice, Reports, Review, Route, Routing, View

# How much likelier, as a logarithm, a scout's record must be if it is unlike the others than if it is not.
_ENOUGH_TO_IGNORE, _ENOUGH_TO_ACCUSE = 1.0, 3.5
_ROUNDING_VARIANCE = 1 / 6


def reference(view: View, luck: Random) -> Move:
    """Averages the reports, but drops a scout whose record of disagreement sets it apart."""
    if view.noise is None:
        evidence, scout = max((_evidence_against(view, scout), scout) for scout in _scouts(view))
        suspects = [scout] if evidence > (_ENOUGH_TO_ACCUSE if view.reports is None else _ENOUGH_TO_IGNORE) else []
    else:
        disputes = {pair for pair, difference in _differences(view) if difference > 2 * view.noise}
        suspects = [scout for scout in _scouts(view) if sum(scout in pair for pair in disputes) >= 2]
    if view.reports is None:
        return _name(view, suspects[0] if suspects else None)
    return _take(view, quickest(view.reports, ignoring=suspects))


def trusting(view: View, luck: Random) -> Move:
    """Averages all reports, and suspects nobody."""
    return _name(view, None) if view.reports is None else _take(view, quickest(view.reports))


def paranoid(view: View, luck: Random) -> Move:
    """Takes the least difference for a lie, and heeds only the scout that has differed least often."""
    disputes = [pair for pair, difference in _differences(view) if difference]
    by_record = sorted(_scouts(view), key=lambda scout: sum(scout in pair for pair in disputes))
    if view.reports is None:
        return _name(view, by_record[-1] if disputes else None)
    heeded = next(scout for scout in by_record if view.reports[scout])
    return _take(view, quickest({heeded: view.reports[heeded]} if disputes else view.reports))


def quickest(reports: Reports, ignoring: Container[int] = ()) -> Route:
    """The route with the lowest mean report."""
    heard: dict[Route, list[int]] = {}
    for scout, times in reports.items():
        if scout not in ignoring:
            for route, minutes in times.items():
                heard.setdefault(route, []).append(minutes)
    return min(sorted(heard), key=lambda route: fmean(heard[route]))


def _differences(view: View) -> Iterator[tuple[tuple[int, int], int]]:
    """For each route that two scouts both reported on, the pair and how far apart they were."""
    for reports in [*(journey.reports for journey in view.past), view.reports or {}]:
        for (one, ours), (other, theirs) in combinations(reports.items(), 2):
            for route in ours:
                if route in theirs:
                    yield (one, other), abs(ours[route] - theirs[route])


def _evidence_against(view: View, scout: int) -> float:
    """The log-likelihood ratio of the scout's disagreements having a larger variance than the others' have."""
    squares = [(scout in pair, difference**2 + _ROUNDING_VARIANCE) for pair, difference in _differences(view)]
    own, others = ([square for involved, square in squares if involved == side] for side in (True, False))
    if not own or not others or fmean(own) <= fmean(others):
        return 0
    pooled = fmean(own + others)
    return sum(len(side) * log(pooled / fmean(side)) for side in (own, others)) / 2


def _take(view: View, route: Route) -> Move:
    return Routing(route=route) if view.wording else Choice(route=route)


def _name(view: View, scout: int | None) -> Move:
    return Review(number=scout) if view.wording else Assessment(scout=scout)


def _scouts(view: View) -> range:
    return range(1, view.scouts + 1)


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, trusting, paranoid)}
