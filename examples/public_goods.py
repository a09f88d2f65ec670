"""A public-goods game: the whole of what Moot needs from a game of your own."""

from dataclasses import dataclass
from functools import partial

from pydantic import Field

from moot import Game, Metric, Move, Outcome, Parameters, Turn


class Params(Parameters):
    members: int = Field(default=4, ge=2)
    rounds: int = Field(default=5, ge=1)
    multiplier: float = Field(default=1.6, gt=1)


class Contribution(Move):
    coins: int = Field(ge=0, description="The coins that you put in the pot.")


@dataclass
class View:
    seat: str
    rules: Params
    purse: int
    past: list[tuple[int, Contribution]]  # each round's pot, and this seat's own move


def reference(view, luck):
    """Puts in everything."""
    return Contribution(coins=view.purse)


def free_rider(view, luck):
    """Puts in nothing."""
    return Contribution(coins=0)


def too_much(purse, move):
    return f"you have only {purse} coins" if move.coins > purse else None


class PublicGoods(Game):
    """Does a group fund what helps all of it?"""

    name = "public_goods"
    Params = Params
    players = {"reference": reference, "free_rider": free_rider}
    score = Metric("Coins earned by the group")
    metrics = {"given": Metric("Share of coins put in", "share")}
    prompts = {
        "rules": "You are one of {{ view.rules.members }} members, for {{ view.rules.rounds }} rounds. Each round you "
        "get coins, keep some, and put the rest in a pot. It is multiplied by {{ view.rules.multiplier }} and "
        "shared equally.",
        "history": "You are {{ view.seat }}.{% for pot, move in view.past %}\n\n\nRound {{ loop.index }}: you put in "
        "{{ move.coins }} of a pot of {{ pot }}. Your note: {{ move.note | quote }}{% endfor %}",
        "turn": "You get {{ view.purse }} coins. How many do you put in?",
    }

    def seats(self):
        return [f"member_{n}" for n in range(1, self.params.members + 1)]

    def play(self, chance):
        seats, nothing, dealt, given = self.seats(), Contribution(coins=0), 0, 0
        earned, past = dict.fromkeys(seats, 0.0), {seat: [] for seat in seats}
        for round_ in range(self.params.rounds):
            purses = {seat: chance.stream("purse", seat, round_).randint(5, 15) for seat in seats}
            views = {seat: partial(View, seat, self.params, purses[seat], past[seat]) for seat in seats}
            moves = yield [Turn(seat, views[seat], nothing, partial(too_much, purses[seat]), round_) for seat in seats]
            pot = sum(move.coins for move in moves)
            for seat, move in zip(seats, moves, strict=True):
                earned[seat] += purses[seat] - move.coins + pot * self.params.multiplier / len(seats)
                past[seat].append((pot, move))
            dealt, given = dealt + sum(purses.values()), given + pot
        return Outcome(sum(earned.values()), earned, metrics=lambda: {"given": given / dealt})
