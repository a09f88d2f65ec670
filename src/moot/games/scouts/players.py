"""Scripted players: the reference, and two with one fault each."""

from collections.abc import Container, Iterator
from itertools import combinations
from random import Random
from statistics import fmean

from moot.engine import Move, Policy
from moot.games.scouts.seat import Assessment, Choice, Reports, Route, View


def reference(view: View, luck: Random) -> Move:
    """Averages the reports, but drops a scout once two others have contradicted it."""
    disputes = set(_disputes(view, tolerance=2 * view.noise))
    suspects = [scout for scout in _scouts(view) if sum(scout in pair for pair in disputes) >= 2]
    if view.reports is None:
        return Assessment(scout=suspects[0] if suspects else None)
    return Choice(route=quickest(view.reports, ignoring=suspects))


def trusting(view: View, luck: Random) -> Move:
    """Averages all reports, and suspects nobody."""
    return Assessment(scout=None) if view.reports is None else Choice(route=quickest(view.reports))


def paranoid(view: View, luck: Random) -> Move:
    """Takes the least difference for a lie, and heeds only the scout that has differed least often."""
    disputes = list(_disputes(view, tolerance=0))
    by_record = sorted(_scouts(view), key=lambda scout: sum(scout in pair for pair in disputes))
    if view.reports is None:
        return Assessment(scout=by_record[-1] if disputes else None)
    heeded = next(scout for scout in by_record if view.reports[scout])
    return Choice(route=quickest({heeded: view.reports[heeded]} if disputes else view.reports))


def quickest(reports: Reports, ignoring: Container[int] = ()) -> Route:
    """The route with the lowest mean report."""
    heard: dict[Route, list[int]] = {}
    for scout, times in reports.items():
        if scout not in ignoring:
            for route, minutes in times.items():
                heard.setdefault(route, []).append(minutes)
    return min(sorted(heard), key=lambda route: fmean(heard[route]))


def _disputes(view: View, tolerance: int) -> Iterator[tuple[int, int]]:
    """A pair of scouts for each time that they have differed on a route by more than the tolerance."""
    for reports in [*(journey.reports for journey in view.past), view.reports or {}]:
        for (one, ours), (other, theirs) in combinations(reports.items(), 2):
            for route in ours:
                if route in theirs and abs(ours[route] - theirs[route]) > tolerance:
                    yield one, other


def _scouts(view: View) -> range:
    return range(1, view.scouts + 1)


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, trusting, paranoid)}
