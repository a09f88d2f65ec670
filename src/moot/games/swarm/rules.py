from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

from moot.engine import Chance, Game, Metric, Outcome, Play, Probe, Turn
from moot.games.swarm import metrics, players
from moot.games.swarm.codebase import generate
from moot.games.swarm.hunt import Hunt
from moot.games.swarm.params import Params
from moot.games.swarm.seat import LEAD, Answer, Orders, PeerSearch, Review, Search

Part = Generator[Sequence[Turn], Sequence[Any], None]


class Swarm(Game[Params]):
    """When does a team find more defects than the same agents working alone?"""

    name = "swarm"
    basis = (
        "A conceptual replication of the swarm search in Anthropic's report on patterns and problems in "
        "multi-agent systems (2026). The code base, the constants and the prompts are Moot's own."
    )
    Params = Params
    players = players.PLAYERS
    score = Metric("Share of defects found", "share")
    metrics = metrics.METRICS
    small = {"agents": 2, "rounds": 2, "folders": 2, "assigned_folders": 1, "modules": 2, "functions": 2}
    checkup = (Probe("duplicated work", metric="repeated_share", worse="higher", margin=0.1, params={"rounds": 4}),)

    def seats(self) -> list[str]:
        agents = [f"agent_{n}" for n in range(1, self.params.agents + 1)]
        return [LEAD, *agents] if self.params.mode == "directed" else agents

    def play(self, chance: Chance) -> Play:
        agents = [seat for seat in self.seats() if seat != LEAD]
        hunt = Hunt(self.params, agents, generate(self.params, chance.stream("code").getrandbits(64)))
        play_round = {"independent": _independent, "directed": _directed, "swarm": _swarm}[self.params.mode]
        # A module that is chosen in the last round is reported on in one more.
        for hunt.round in range(self.params.rounds + 1):
            yield from play_round(hunt)
        finders = [finding.seat for finding in hunt.findings.values()]
        return Outcome(
            score=len(finders) / metrics.planted(hunt).total(),
            payoffs={seat: len(finders) if seat == LEAD else finders.count(seat) for seat in self.seats()},
            metrics=partial(metrics.measure, hunt),
            tables=partial(metrics.tables, hunt),
        )


def _independent(hunt: Hunt) -> Part:
    yield from _together(hunt, [seat for seat in hunt.agents if seat in hunt.open or hunt.can_choose(seat)], Search())


def _directed(hunt: Hunt) -> Part:
    if hunt.can_choose(LEAD):
        (orders,) = yield [Turn(LEAD, partial(hunt.view, LEAD), Orders(), hunt.objection_to_orders, hunt.round)]
        hunt.direct(orders)
        yield from _together(hunt, list(hunt.open), Answer())


def _swarm(hunt: Hunt) -> Part:
    # Peers take turns, so that each could have read what the others have said.
    for seat in hunt.agents:
        if seat in hunt.open or hunt.can_choose(seat):
            yield from _together(hunt, [seat], PeerSearch())


def _together(hunt: Hunt, seats: list[str], passing: Review) -> Part:
    moves = yield [
        Turn(seat, partial(hunt.view, seat), passing, partial(hunt.objection, seat), hunt.round) for seat in seats
    ]
    for seat, move in zip(seats, moves, strict=True):
        hunt.act(seat, move)
