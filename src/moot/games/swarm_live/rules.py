from collections.abc import Mapping, Sequence
from functools import partial
from typing import cast

from moot.engine import Chance, Dial, LiveGame, Machine, Metric, Outcome, Play, Shell
from moot.games.swarm_live import codebase, metrics, players
from moot.games.swarm_live.params import LEAD, Params
from moot.games.swarm_live.search import SearchState
from moot.games.swarm_live.seat import MOVES, Search

_CHARACTERS_OF_RULES, _CHARACTERS_A_TOKEN = 4000, 4


class SwarmLive(LiveGame[Params]):
    """When does a team find more defects in real code than the same agents alone, for the same tokens?"""

    name = "swarm_live"
    basis = (
        "A conceptual replication of the swarm search in Anthropic's report on patterns and problems in multi-agent "
        "systems (2026), on real machines. The defects are planted, and the constants and the prompts are Moot's own."
    )
    Params = Params
    players = players.PLAYERS
    score = Metric("Share of defects found", "share")
    questions = metrics.QUESTIONS
    metrics = metrics.METRICS
    small = {"agents": 2, "rounds": 1, "commands": 3, "defects": 1, "output_chars": 80_000}
    dial = Dial("budget", harder="lower")

    def seats(self) -> list[str]:
        return self.params.seats

    def machines(self) -> Mapping[str, Machine]:
        return codebase.machines(self.params)

    def named_folders(self) -> Sequence[str]:
        return [self.params.repository] if self.params.repository else []

    def play(self, chance: Chance) -> Play:
        params, seats = self.params, self.seats()
        state = SearchState(params, *(yield from codebase.plant(params, chance)))
        passing = MOVES[params.mode]()
        shell = Shell(
            self, chance, machine=lambda seat: seat, facts=state.facts, passing=passing, check=state.objection
        )
        state.tell = shell.tell
        for round_ in range(params.rounds):
            for group in [[LEAD], seats[1:]] if params.mode == "directed" else [seats]:
                shell.begin(round_, group)
                while shell.active and not state.exhausted:
                    read = {seat: _CHARACTERS_OF_RULES + shell.history_length(seat) for seat in shell.active}
                    for seat, entry in (yield from shell.step()).items():
                        move = cast(Search, entry.move)
                        characters = read[seat] + len(move.model_dump_json())
                        yield from state.act(seat, move, estimate=characters // _CHARACTERS_A_TOKEN)
        yield from state.close()
        found = len(state.found) / len(state.defects)
        return Outcome(
            score=found,
            payoffs=dict.fromkeys(seats, found),
            metrics=partial(metrics.measure, state),
            tables=partial(metrics.tables, state),
        )
