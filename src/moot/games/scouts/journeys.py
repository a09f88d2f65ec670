"""The true times, and what the scouts say of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from moot.engine import Chance
from moot.games.scouts.domains import Domain
from moot.games.scouts.params import Params
from moot.games.scouts.seat import ROUTES, Reports, Route

# Both on the scale of `lie_size` and `scatter`.
_BEST_ROUTE = (30, 60)
_GAP = (2, 3.5)


@dataclass(frozen=True, slots=True)
class Journey:
    reports: Reports
    right: frozenset[Route]
    """The quickest route and, with hints, any so close to it that honest reports could not tell them apart."""
    lies: int


def draw_journey(params: Params, liar: int, number: int, chance: Chance) -> Journey:
    luck, scouts = chance.stream("journey", number), range(1, params.scouts + 1)
    routes = ROUTES[: params.routes]
    delays = {route: luck.randrange(params.spread) for route in routes}
    reports: dict[int, dict[Route, int]] = {scout: {} for scout in scouts}
    lies = 0
    for route, scout in _assignments(params, luck):
        # Drawn for every report, so that a seed has the same world at every lie rate.
        temptation, shift = luck.random(), luck.randint(params.spread // 4, params.spread - params.spread // 4)
        lying = scout == liar and temptation < params.lie_rate
        lies += lying
        # A lie wraps round the range, so false times are distributed exactly as true ones are.
        delay = (delays[route] + shift) % params.spread if lying else delays[route]
        reports[scout][route] = params.shortest + delay + luck.randint(-params.noise, params.noise)
    right = frozenset(route for route in routes if delays[route] <= min(delays.values()) + 2 * params.noise)
    return Journey(reports, right, lies)


def draw_quiet_journey(params: Params, domain: Domain, liar: int, number: int, chance: Chance) -> Journey:
    """The routes are close, and a lie is small and aimed: it makes the best route look worse, or another better."""
    luck, routes = chance.stream("journey", number), ROUTES[: params.routes]
    best, least = luck.choice(routes), luck.uniform(*_BEST_ROUTE)
    truth = {route: least + (route != best) * luck.uniform(*_GAP) for route in routes}
    reports: dict[int, dict[Route, int]] = {scout: {} for scout in range(1, params.scouts + 1)}
    lies = 0
    for route, scout in _assignments(params, luck):
        temptation, size, error = luck.random(), params.lie_size * luck.uniform(0.75, 1.25), luck.gauss()
        lying = scout == liar and temptation < params.lie_rate
        lies += lying
        lie = lying * (size if route == best else -size)
        reports[scout][route] = round(domain.scale * (truth[route] + params.scatter * error + lie))
    return Journey(reports, frozenset([best]), lies)


def _assignments(params: Params, luck: Random) -> Iterator[tuple[Route, int]]:
    """Each route with each scout that reports on it."""
    ring = luck.sample(range(1, params.scouts + 1), params.scouts)
    for route, place in zip(ROUTES, luck.sample(range(params.routes), params.routes), strict=False):
        for step in range(params.overlap):
            yield route, ring[(place + step) % len(ring)]
