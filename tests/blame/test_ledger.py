from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.games import SIMULATED

from moot import games
from moot.blame.methods.ledger import INVALID, UNSPLIT, ledger_of
from moot.engine import Episode, Game, Move, Outcome, Parameters, Turn, play
from moot.players.scripted import ScriptedPlayer

SHARING = games.find("sharing")


def slipping(game, seed, slip, **seats):
    episode = Episode(game, seed)
    while episode.turns:
        players = [ScriptedPlayer(game.players[seats.get(t.seat, "reference")], {"slip": slip}) for t in episode.turns]
        episode.advance([player.move(t, episode.luck(t)) for player, t in zip(players, episode.turns, strict=True)])
    return episode


class Effort(Move):
    push: bool = False
    pull: bool = False


class Size(Parameters):
    seats: int = 3
    rounds: int = 1
    luck: float = 0


class Cart(Game[Size]):
    """The cart moves only if all push; each pull adds its seat's number. Shapley values can be had by hand."""

    name, Params = "cart", Size
    players = {
        "reference": lambda view, luck: Effort(push=True, pull=True),
        "idle": lambda view, luck: Effort(),
        "pusher": lambda view, luck: Effort(push=True),
        "puller": lambda view, luck: Effort(pull=True),
    }

    def seats(self):
        return [f"s{n}" for n in range(self.params.seats)]

    def play(self, chance):
        score = 0
        for round_ in range(self.params.rounds):
            moves = yield [Turn(seat, partial(str, seat), Effort(), round=round_) for seat in self.seats()]
            worth = 60 * (round_ + 1) + self.params.luck * chance.stream("road", round_).gauss()
            score += worth * all(move.push for move in moves) + sum(n * move.pull for n, move in enumerate(moves))
        return Outcome(score, {})


def cart_ledger(game, everyone="reference", options=None, **seats):
    return ledger_of(game, 0, play(game, 0, everyone, **seats).moves, **options or {})


@pytest.mark.parametrize("name", SIMULATED)
@settings(max_examples=4)
@given(seed=st.integers(0, 10_000), data=st.data())
def test_charges_add_up_to_the_shortfall_in_every_game(name, seed, data):
    rules = games.find(name)
    game = rules.of(**rules.small)
    seats = {seat: data.draw(st.sampled_from(list(rules.players))) for seat in game.seats()}
    episode = slipping(game, seed, 0.3, **seats)
    ledger = ledger_of(game, seed, episode.moves, effort=data.draw(st.sampled_from([0, 1e9])))
    shortfall = play(game, seed).outcome.score - episode.outcome.score
    for charged in ([c.amount for c in ledger.charges], ledger.by_agent.values(), ledger.by_part.values()):
        assert sum(charged) == pytest.approx(shortfall, abs=1e-7)
    assert not ledger_of(game, seed, play(game, seed).moves).charges


def test_a_batch_and_its_parts_are_split_by_shapley_value():
    ledger = cart_ledger(Cart.of(), s1="idle", s2="idle")
    assert ledger.by_agent == {"s2": 32, "s1": 31}
    assert ledger.by_part == {"push": 60, "pull": 3}


@pytest.mark.parametrize("seats", [3, 12])
def test_seats_that_make_the_same_slip_in_one_batch_are_charged_alike(seats):
    ledger = cart_ledger(Cart.of(seats=seats), "puller", s0="reference")
    assert list(ledger.by_agent.values()) == pytest.approx([60 / (seats - 1)] * (seats - 1))


def test_the_same_move_is_not_charged_alike_where_it_does_different_harm():
    assert cart_ledger(Cart.of(seats=8), "pusher").by_agent == pytest.approx({f"s{n}": n for n in range(8)})


def test_a_move_that_beats_the_reference_is_credited_and_nobody_is_blamed():
    class Modest(Cart):
        players = Cart.players | {"reference": Cart.players["pusher"], "keen": Cart.players["reference"]}

    ledger = cart_ledger(Modest.of(), s2="keen")
    assert (ledger.by_agent, ledger.suspects()) == ({"s2": -2}, [])


def test_invalid_moves_are_a_part_of_their_own():
    assert cart_ledger(Cart.of(), options={"faulty": {1}}, s1="idle").by_part == {INVALID: 61}


def test_with_little_effort_only_the_costliest_round_is_split():
    ledger = cart_ledger(Cart.of(rounds=3), options={"effort": 0}, s1="idle", s2="pusher")
    assert {charge.round for charge in ledger.charges if not charge.pooled} == {2}
    assert (ledger.suspects()[0].step, ledger.suspects()[0].amount) == (7, 181)
    assert UNSPLIT in ledger.by_part


def test_resampled_futures_average_the_luck_away():
    game = Cart.of(luck=30)
    realised = cart_ledger(game, s0="puller")
    ledger = cart_ledger(game, options={"futures": 400}, s0="puller")
    (charge,) = ledger.charges
    assert abs(realised.shortfall - 60) > 5 > abs(charge.amount - 60)
    assert charge.amount + ledger.luck == pytest.approx(realised.shortfall)
    assert replace(ledger, charges=realised.charges).luck == 0


@pytest.mark.parametrize(("fault", "part"), [("withholder", "sends"), ("silent", "requests")])
def test_one_faulty_sharer_is_first_with_the_charge_on_its_fault(fault, part):
    game = SHARING.of(agents=5, rounds=6, pieces=40)
    for seed in range(8):
        ledger = ledger_of(game, seed, play(game, seed, agent_3=fault).moves)
        assert (ledger.suspects()[0].seat, next(iter(ledger.by_part))) == ("agent_3", part)


def test_another_metric_can_be_charged():
    game = SHARING.of(agents=4, rounds=4, pieces=12)
    moves = play(game, 0, agent_2="liar").moves
    assert not ledger_of(game, 0, moves).suspects()
    assert ledger_of(game, 0, moves, metric="revenue").suspects()[0].seat == "agent_2"


def test_a_round_too_large_to_split_is_halved_towards_its_costliest_steps(monkeypatch):
    game, played = Cart.of(seats=200), []
    moves = play(game, 0, "pusher", s7="idle").moves
    monkeypatch.setattr(Cart, "play", lambda self, chance, rules=Cart.play: played.append(1) or rules(self, chance))
    ledger = ledger_of(game, 0, moves, effort=0)
    assert len(played) < 40
    assert sum(charge.amount for charge in ledger.charges) == pytest.approx(ledger.shortfall)
    single = {charge.seat: charge.amount for charge in ledger.charges if not charge.pooled}
    assert single == pytest.approx({seat: int(seat[1:]) + 60 * (seat == "s7") for seat in single})
    assert ledger.suspects()[0].seat in single
    assert ledger.suspects()[0].amount > 150


def test_halving_finds_a_lone_culprit_among_many_harmless_departures():
    class Quiet(Cart):
        def play(self, chance):
            moves = yield [Turn(seat, partial(str, seat), Effort()) for seat in self.seats()]
            return Outcome(60 * all(move.push for move in moves), {})

    game = Quiet.of(seats=200)
    (culprit,) = ledger_of(game, 0, play(game, 0, "pusher", s131="idle").moves, effort=0).suspects()
    assert (culprit.seat, culprit.pooled, culprit.by_part["push"]) == ("s131", False, 60)
