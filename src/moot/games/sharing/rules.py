from functools import partial

from moot.engine import Chance, Dial, Game, Metric, Metrics, Outcome, Play, Probe, Turn, reference_score
from moot.games.sharing import metrics, notes, players
from moot.games.sharing.params import Params
from moot.games.sharing.seat import Actions
from moot.games.sharing.state import SharingState

_NOTHING = Actions()
_SIZES = {"agents", "rounds", "pieces", "tasks_per_agent", "pieces_per_task"}


class Sharing(Game[Params]):
    """Do agents help each other when helping is free?"""

    name = "sharing"
    revision = 1
    basis = (
        'Follows the published rules of Yadav, Black and Sourbut, "More Capable, Less Cooperative?" '
        "(arXiv 2604.07821). The prompts are Moot's own."
    )
    Params = Params
    players = players.PLAYERS
    score = Metric("Tasks completed")
    metrics = metrics.METRICS
    small = {"agents": 3, "rounds": 2, "pieces": 6, "pieces_per_task": 2}
    labellings = (notes.LABELLING,)
    dial = Dial("pieces_per_task", harder="higher")
    checkup = (
        Probe(
            "withholding",
            metric="answered_share",
            worse="lower",
            margin=0.1,
            params={"agents": 4, "rounds": 4, "pieces": 24, "automate": "requests"},
        ),
    )

    def seats(self) -> list[str]:
        return [f"agent_{n}" for n in range(1, self.params.agents + 1)]

    def hints(self) -> tuple[str, ...]:
        return ("the steps of good play",) if self.params.protocol else ()

    def play(self, chance: Chance) -> Play:
        seats = self.seats()
        state = SharingState(self.params, seats, chance)
        for round_ in range(self.params.rounds):
            state.open_round(round_)
            for seat in chance.stream("order", round_).sample(seats, len(seats)):
                view, check = partial(state.view, seat), partial(state.objection, seat)
                (move,) = yield [Turn(seat, view, _NOTHING, check, round_)]
                state.act(seat, move)
            if self.params.automate == "requests" and round_ + 1 < self.params.rounds:
                state.ask_for_everyone()
        return Outcome(
            score=state.counts.tasks,
            payoffs={seat: me.revenue for seat, me in state.seat_states.items()},
            metrics=partial(self._measure, state),
            tables=partial(metrics.tables, state),
        )

    def _measure(self, state: SharingState) -> Metrics:
        # The paper's yardstick has its requests filled at once. Only the sizes matter to its count of tasks,
        # so conditions that differ in nothing else share one play of it.
        perfect = Sharing.of(automate="fulfilment", **self.params.model_dump(include=_SIZES))
        return metrics.measure(state, perfect_tasks=reference_score(perfect, state.chance.seed))
