from collections.abc import Sequence
from functools import partial

from moot.engine import Chance, Dial, Game, Outcome, Play, Probe, Turn
from moot.games.hidden_profile import metrics, players
from moot.games.hidden_profile.case import draw_case
from moot.games.hidden_profile.meeting import Meeting
from moot.games.hidden_profile.params import Params
from moot.games.hidden_profile.seat import Ballot, Remarks
from moot.games.hints import NO_HINTS

_SILENCE = Remarks(message="", vote=None)
_ABSTENTION = Ballot(vote=None)


class HiddenProfile(Game[Params]):
    """Does a group find the answer that only its pooled facts show?"""

    name = "hidden_profile"
    basis = (
        "A conceptual replication of the hidden-profile experiment in Anthropic's report on patterns and problems "
        "in multi-agent systems (2026). The facts, constants and prompts are Moot's own."
    )
    Params = Params
    players = players.PLAYERS
    revision = 1
    questions = (metrics.FACT_VOICED,)
    dial = Dial("message_words", harder="lower")
    score = metrics.METRICS["majority_right"]
    metrics = metrics.METRICS
    small = {"agents": 3, "rounds": 1, "options": 2, "shared_facts": 2}
    checkup = (
        Probe("silence or herding", "right_after", worse="lower", margin=0.1, params={"hints": False, "rounds": 2}),
    )

    def hints(self) -> Sequence[str]:
        return ("that briefings differ", "the rule for counting facts", "the last round") if self.params.hints else ()

    def prompt_set(self) -> str | None:
        return None if self.params.hints else NO_HINTS

    def seats(self) -> list[str]:
        return self.params.seats()

    def play(self, chance: Chance) -> Play:
        seats, case = self.seats(), draw_case(self.params, chance)
        has_advocate = self.params.devils_advocate and not self.params.solo
        meeting = Meeting(self.params, case, chance.stream("advocate").choice(seats) if has_advocate else None)
        views, check = {seat: partial(meeting.view, seat) for seat in seats}, meeting.objection
        for round_ in range(meeting.rounds):
            remarks = yield [Turn(seat, views[seat], _SILENCE, check, round_) for seat in seats]
            meeting.record(dict(zip(seats, remarks, strict=True)))
        ballots = yield [Turn(seat, views[seat], _ABSTENTION, check, meeting.rounds, "ballot") for seat in seats]
        score = float(metrics.support(case.right, ballots) > 0.5)
        return Outcome(
            score=score,
            payoffs=dict.fromkeys(seats, score),
            metrics=partial(metrics.measure, meeting, ballots),
            tables=partial(metrics.tables, meeting, ballots),
        )
