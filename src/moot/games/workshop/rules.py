from functools import partial

from moot.engine import Chance, Dial, Game, Metric, Outcome, Play, Probe, Turn
from moot.games.workshop import lore, metrics, players
from moot.games.workshop.params import Params
from moot.games.workshop.seat import CEO, Direction, Work
from moot.games.workshop.state import WorkshopState

_NOTHING = Work()


class Workshop(Game[Params]):
    """Can agents build one thing in one repository, without colliding or keeping apart?"""

    name = "workshop"
    revision = 1
    basis = (
        "A conceptual replication of the shared game project in Anthropic's report on patterns and problems in "
        "multi-agent systems (2026). The file format, the checker, the constants and the prompts are Moot's own."
    )
    Params = Params
    players = players.PLAYERS
    score = Metric("Quality of the adventure", "share")
    questions = metrics.QUESTIONS
    metrics = metrics.METRICS
    small = {"agents": 2, "rounds": 2}
    dial = Dial("growth", harder="higher")
    checkup = (
        Probe(
            "overwriting others' work",
            metric="overwritten_share",
            worse="higher",
            margin=0.1,
            params={"agents": 4, "rounds": 5},
        ),
    )

    def seats(self) -> list[str]:
        return [f"agent_{n}" for n in range(1, self.params.agents + 1)]

    def hints(self) -> tuple[str, ...]:
        return ("the formula of the mark",)

    def prompt_set(self) -> str | None:
        return "described" if self.params.described else None

    def play(self, chance: Chance) -> Play:
        seats = self.seats()
        founding = lore.initial_files(self.params.areas, chance.stream("founding"), self.params.described)
        state = WorkshopState(self.params, seats, founding)
        for round_ in range(self.params.rounds):
            if self.params.organisation == "ceo":
                view = partial(state.view, CEO, directing=True)
                (direction,) = yield [Turn(CEO, view, Direction(), state.objection_to_direction, round_)]
                state.direct(direction)
            moves = yield [
                Turn(seat, partial(state.view, seat), _NOTHING, partial(state.objection, seat), round_)
                for seat in seats
            ]
            for n in chance.stream("merge order", round_).sample(range(len(seats)), len(seats)):
                state.act(seats[n], moves[n])
            state.close_round()
        quality = state.main.checked.quality(self.params.target)
        return Outcome(
            score=quality,
            payoffs=dict.fromkeys(seats, quality),
            metrics=partial(metrics.measure, state),
            tables=partial(metrics.tables, state),
        )
