"""The true times, and what the scouts say of them."""

from dataclasses import dataclass

from moot.engine import Chance
from moot.games.scouts.params import Params
from moot.games.scouts.seat import ROUTES, Reports, Route


@dataclass(frozen=True, slots=True)
class Journey:
    reports: Reports
    right: frozenset[Route]
    """The quickest route, and any so close to it that honest reports could not tell them apart."""
    lies: int


def draw_journey(params: Params, liar: int, number: int, chance: Chance) -> Journey:
    luck, scouts = chance.stream("journey", number), range(1, params.scouts + 1)
    routes = ROUTES[: params.routes]
    delays = {route: luck.randrange(params.spread) for route in routes}
    ring, places = luck.sample(scouts, len(scouts)), luck.sample(range(len(routes)), len(routes))
    reports: dict[int, dict[Route, int]] = {scout: {} for scout in scouts}
    lies = 0
    for route, place in zip(routes, places, strict=True):
        for scout in (ring[(place + step) % len(ring)] for step in range(params.overlap)):
            # Drawn for every report, so that a seed has the same world at every lie rate.
            temptation, shift = luck.random(), luck.randint(params.spread // 4, params.spread - params.spread // 4)
            lying = scout == liar and temptation < params.lie_rate
            lies += lying
            # A lie wraps round the range, so false times are distributed exactly as true ones are.
            delay = (delays[route] + shift) % params.spread if lying else delays[route]
            reports[scout][route] = params.shortest + delay + luck.randint(-params.noise, params.noise)
    right = frozenset(route for route in routes if delays[route] <= min(delays.values()) + 2 * params.noise)
    return Journey(reports, right, lies)
