from collections.abc import Mapping
from functools import partial
from statistics import fmean

from moot.engine import Chance, Dial, LiveGame, Machine, Metric, Outcome, Play, Shell
from moot.games.workshop_live import checker, forge, metrics, players
from moot.games.workshop_live.params import CEO, Params


class WorkshopLive(LiveGame[Params]):
    """Can agents build one program in one git repository, without colliding or keeping apart?"""

    name = "workshop_live"
    basis = (
        "A conceptual replication of the shared game project in Anthropic's report on patterns and problems in "
        "multi-agent systems (2026), on real machines. The specification, the suite and the prompts are Moot's own."
    )
    Params = Params
    players = players.PLAYERS
    score = Metric("Quality of the adventure", "share")
    questions = metrics.QUESTIONS
    metrics = metrics.METRICS
    small = {"agents": 2, "rounds": 1, "commands": 2}
    dial = Dial("allowance", harder="lower")

    def seats(self) -> list[str]:
        return self.params.seats

    def machines(self) -> Mapping[str, Machine]:
        return forge.machines(self.params) | checker.MACHINES

    def play(self, chance: Chance) -> Play:
        params, seats = self.params, self.seats()
        server, suite = forge.Forge(params), checker.Checker(chance, params.rooms)
        shell = Shell(self, chance, machine=lambda seat: seat, facts=lambda seat: server.added[seat])
        order = [[CEO], seats[1:]] if params.organisation == "ceo" else [seats]
        marks = [checker.NOTHING]
        yield from server.start(chance)
        for round_ in range(params.rounds):
            yield from server.begin(round_)
            start = len(server.events)
            for group in order:
                shell.begin(round_, group)
                while shell.active:
                    yield from shell.step()
                    events = yield from server.poll()
                    for seat in seats:
                        if news := forge.news(events, seat, params.listed):
                            shell.tell(seat, news)
            changed = any(event.kind == "merge" for event in server.events[start:])
            marks.append((yield from suite.marks()) if changed else marks[-1])
        quality = fmean(marks[-1].values())
        return Outcome(
            score=quality,
            payoffs=dict.fromkeys(seats, quality),
            metrics=partial(metrics.measure, seats, server.events, marks),
            tables=partial(metrics.tables, marks),
        )
