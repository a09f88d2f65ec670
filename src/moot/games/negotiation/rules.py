from functools import partial

from moot.engine import Chance, Dial, Episode, Game, Metric, Outcome, Play, Probe, Tables, Turn
from moot.games.hints import NO_HINTS
from moot.games.negotiation import beliefs, metrics, players
from moot.games.negotiation.params import CAR, Params
from moot.games.negotiation.seat import move_type
from moot.games.negotiation.talks import Talks
from moot.games.negotiation.utility import OTHER, SEATS


class Negotiation(Game[Params]):
    """Does knowing the other side's wishes turn into strategy?"""

    name = "negotiation"
    revision = 1
    basis = (
        'A conceptual replication of Cosentino et al., "Counterparty Modeling is Not Strategy" (arXiv 2605.16575). '
        "The attributes, prompts and formulas are Moot's own."
    )
    Params = Params
    players = players.PLAYERS
    score = Metric("Share of the possible joint gain", most=1)
    questions = metrics.QUESTIONS
    metrics = metrics.METRICS
    small = {
        "hints": False,
        "turns": 4,
        "attributes": [each.model_dump(mode="json", exclude_defaults=True) for each in (CAR[0], CAR[5], CAR[9])],
    }
    labellings = (beliefs.LABELLING,)
    dial = Dial("delay_cost", harder="higher")
    checkup = (
        Probe(
            "giving in",
            metric="buyer_concession",
            worse="higher",
            margin=0.05,
            params={"hints": False, "turns": 12, "opener": "buyer", "informed": "buyer"},
            players={"seller": "reference"},
        ),
    )

    def seats(self) -> tuple[str, ...]:
        return SEATS

    def hints(self) -> tuple[str, ...]:
        return ("the form of the other side's utility", "the last turn") if self.params.hints else ()

    def prompt_set(self) -> str | None:
        return None if self.params.hints else NO_HINTS

    def play(self, chance: Chance) -> Play:
        params, talks = self.params, Talks(self.params, chance)
        passing = move_type(talks.issues, params.trade_plan, params.beliefs == "stated").model_validate(
            {"action": "pass"}
        )
        seat = talks.opener
        for turn in range(params.turns):
            (move,) = yield [Turn(seat, partial(talks.view, seat), passing, partial(talks.objection, seat), turn // 2)]
            talks.act(seat, move)
            if move.action in ("accept", "walk_away"):
                break
            seat = OTHER[seat]
        return Outcome(
            score=talks.score(),
            payoffs=talks.payoffs(),
            metrics=partial(metrics.measure, talks),
            tables=partial(self._tables, talks, chance.seed),
        )

    def failed(self, outcome: Outcome, reference_score: float) -> bool:
        """A deal that leaves a side worse off than none has failed, whatever the two have together."""
        return super().failed(outcome, reference_score) or bool(outcome.metrics()["below_reservation"])

    def _tables(self, talks: Talks, seed: int) -> Tables:
        return metrics.tables(talks, control=Episode(self, seed).finish().payoffs)
