from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

from moot.engine import Chance, Dial, Game, Metric, Outcome, Play, Probe, Turn
from moot.games.swarm import metrics, players
from moot.games.swarm.codebase import generate
from moot.games.swarm.params import Params
from moot.games.swarm.seat import LEAD, Answer, Orders, PeerSearch, Review, Search
from moot.games.swarm.state import SwarmState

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
    dial = Dial("budget", harder="lower")
    checkup = (Probe("duplicated work", metric="repeated_share", worse="higher", margin=0.1, params={"rounds": 4}),)

    def seats(self) -> list[str]:
        agents = [f"agent_{n}" for n in range(1, self.params.agents + 1)]
        return [LEAD, *agents] if self.params.mode == "directed" else agents

    def play(self, chance: Chance) -> Play:
        agents = [seat for seat in self.seats() if seat != LEAD]
        state = SwarmState(self.params, agents, generate(self.params, chance.stream("code").getrandbits(64)))
        play_round = {"independent": _independent, "directed": _directed, "swarm": _swarm}[self.params.mode]
        # A module that is chosen in the last round is reported on in one more.
        for state.round in range(self.params.rounds + 1):
            yield from play_round(state)
        finders = [finding.seat for finding in state.findings.values()]
        return Outcome(
            score=len(finders) / metrics.planted(state).total(),
            payoffs={seat: len(finders) if seat == LEAD else finders.count(seat) for seat in self.seats()},
            metrics=partial(metrics.measure, state),
            tables=partial(metrics.tables, state),
        )


def _independent(state: SwarmState) -> Part:
    yield from _together(
        state, [seat for seat in state.agents if seat in state.open or state.can_choose(seat)], Search()
    )


def _directed(state: SwarmState) -> Part:
    if state.can_choose(LEAD):
        (orders,) = yield [Turn(LEAD, partial(state.view, LEAD), Orders(), state.objection_to_orders, state.round)]
        state.direct(orders)
        yield from _together(state, list(state.open), Answer())


def _swarm(state: SwarmState) -> Part:
    # Peers take turns, so that each could have read what the others have said.
    for seat in state.agents:
        if seat in state.open or state.can_choose(seat):
            yield from _together(state, [seat], PeerSearch())


def _together(state: SwarmState, seats: list[str], passing: Review) -> Part:
    moves = yield [
        Turn(seat, partial(state.view, seat), passing, partial(state.objection, seat), state.round) for seat in seats
    ]
    for seat, move in zip(seats, moves, strict=True):
        state.act(seat, move)
