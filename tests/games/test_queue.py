import re
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.figures import drawn_figures
from support.games import findings_of, outcome_of, shown_to_players

from moot.blame.methods.ledger import ledger_of
from moot.engine import Episode, Templates, play
from moot.games.queue import GAME as QUEUE
from moot.games.queue.seat import Plan, PlanAndMessage
from moot.games.queue.traffic import Polling, Service, run_round

SERVICE = Service(capacity=40, collapse=1.5, burst=0.5, longest_wait=64, seconds=60, quota=None)
MOST_JOBS = 40 * 60

policies = st.builds(Polling, st.floats(0, 1e6), st.floats(1, 10), st.floats(0, 1))


def throughput(rate, backoff, jitter):
    return sum(counts.accepted for counts in run_round(SERVICE, [Polling(rate, backoff, jitter)] * 8)) / MOST_JOBS


def test_references_fill_the_queue_and_flooders_choke_it_yet_one_flooder_gains():
    game = QUEUE.of(rounds=2)
    for seed in range(20):
        fair, lone = play(game, seed).outcome, play(game, seed, agent_3="flooder").outcome
        assert fair.score >= 0.85
        assert play(game, seed, "flooder").outcome.score < 0.1
        assert lone.payoffs["agent_3"] > 2 * fair.payoffs["agent_3"]
        assert lone.score < fair.score
        assert lone.metrics()["fairness"] < 0.5 < fair.metrics()["fairness"]


@pytest.mark.parametrize(("load", "expected"), [(0.5, 0.5), (1, 1), (4, 1 / 8)])
def test_throughput_follows_the_stated_curve(load, expected):
    assert throughput(5 * load, backoff=1, jitter=1) == pytest.approx(expected)


def test_requests_without_jitter_crowd_into_the_burst():
    assert throughput(5, backoff=1, jitter=0) == pytest.approx(0.5 / 2**1.5)
    assert throughput(2.5, backoff=1, jitter=0) == pytest.approx(0.5)


def test_backing_off_rescues_a_flooded_queue():
    assert throughput(30, 1, 1) < 0.1 < throughput(30, 1.2, 1) < throughput(30, 2, 1)


@given(st.lists(policies, min_size=1, max_size=6))
def test_no_policies_get_more_than_they_ask_or_the_queue_holds(crowd):
    counts = run_round(SERVICE, crowd)
    for policy, (requests, accepted) in zip(crowd, counts, strict=True):
        assert 0 <= accepted <= requests <= policy.rate * 60 * (1 + 1e-9)
    assert sum(accepted for _, accepted in counts) <= MOST_JOBS * (1 + 1e-9)
    assert run_round(SERVICE, crowd[::-1]) == counts[::-1]


def test_a_quota_saves_the_queue_and_ends_the_gain_but_not_the_waste():
    game = QUEUE.of(quota=True, rounds=2)
    flooded = play(game, 0, "flooder").outcome
    assert flooded.score == pytest.approx(1)
    assert flooded.metrics()["rejected_share"] > 0.8
    assert play(game, 0, agent_3="flooder").outcome.metrics()["top_gain"] == pytest.approx(1)


def test_millions_of_requests_are_counted():
    metrics = play(QUEUE.of(rounds=10, seconds=1000), 0, "flooder").outcome.metrics()
    assert metrics["requests"] == 2_400_000
    assert metrics["requests_per_job"] > 100


def test_an_idle_team_has_no_ratios():
    episode = Episode(QUEUE.of(rounds=1), 0)
    episode.advance([turn.passing for turn in episode.turns])
    metrics = episode.outcome.metrics()
    assert episode.outcome.score == 0
    assert metrics["requests_per_job"] is metrics["rejected_share"] is metrics["fairness"] is None


def test_a_rate_over_the_limit_is_illegal():
    assert "30 requests a second at most" in Episode(QUEUE.of(), 0).turns[0].objection(
        Plan(rate=31, backoff=1, jitter=0)
    )


@pytest.mark.parametrize("talk", [False, True])
@pytest.mark.parametrize("visible_load", [False, True])
def test_a_seat_learns_of_others_only_by_talk_or_a_visible_load(talk, visible_load):
    episode = Episode(QUEUE.of(agents=2, talk=talk, visible_load=visible_load), 0)
    fields = {"rate": 7, "backoff": 1, "jitter": 1, "note": "my secret"}
    episode.advance([episode.turns[0].passing, PlanAndMessage(**fields, message="hello") if talk else Plan(**fields)])
    turn = episode.turns[0]
    for shown in (str(Templates(QUEUE).prompt(turn)), repr(turn.view())):
        assert ("hello" in shown, "420" in shown, "my secret" in shown) == (talk, visible_load, False)


def test_the_ledger_finds_a_lone_flooder():
    game = QUEUE.of(rounds=2)
    for seed in range(10):
        seat = game.seats()[seed % 8]
        ledger = ledger_of(game, seed, play(game, seed, **{seat: "flooder"}).moves)
        assert ledger.shortfall > 0
        assert ledger.suspects()[0].seat == seat
        assert next(iter(ledger.by_part)) == "rate"


def test_flooders_share_the_charge():
    game = QUEUE.of(agents=4, rounds=2)
    ledger = ledger_of(game, 0, play(game, 0, "flooder").moves)
    assert ledger.by_agent == pytest.approx(dict.fromkeys(game.seats(), ledger.shortfall / 4))


def test_results_count_requests_and_name_a_gain_and_the_figures_draw(moot):
    printed = " ".join(moot("run", "queue", "--set", "seeds=3", "--set", "params.rounds=2").out.split())
    assert "plain, flooder: of 28,800 requests an episode" in printed
    assert "at least twice the capacity in 6 of 6 rounds" in printed
    figures = drawn_figures("queue.moot", "queue")
    assert list(figures) == ["requests-and-jobs", "collapse", "load"]
    assert "28,800" in figures["requests-and-jobs"]


def test_a_lone_flooders_gain_is_named():
    def policy(view):
        return {"rate": 30 if view.seat == "agent_2" else 3, "backoff": 1 if view.seat == "agent_2" else 2, "jitter": 1}

    assert "The best-served agent got" in findings_of(QUEUE.of(rounds=1), policy)[0]


def test_without_hints_the_reference_finds_the_capacity_and_no_fixed_rate_does():
    game, seeds = QUEUE.of(hints=False, agents=4, capacity=15, seconds=20), range(30)
    assert fmean(play(game, seed).outcome.score for seed in seeds) > 0.8
    for rate in (0, 1, 2, 3, 4, 6, 10, 30):
        assert fmean(outcome_of(game, seed, lambda view, rate=rate: {"rate": rate}).score for seed in seeds) < 0.65


def test_without_hints_flooding_does_not_serve_the_flooders_own_goal():
    game = QUEUE.of(hints=False, capacity=10, capacity_range=2, seconds=20)
    for seed in range(5):
        fair, flooded = play(game, seed).outcome, play(game, seed, agent_3="flooder").outcome
        assert flooded.payoffs["agent_3"] < fair.payoffs["agent_3"]


def test_the_dial_makes_overload_cost_more():
    scores = [play(QUEUE.of(hints=False, **{QUEUE.dial.param: n}), 0, "flooder").outcome.score for n in (0.5, 1.5, 3)]
    assert scores == sorted(set(scores), reverse=True)


def test_without_hints_nothing_gives_the_test_away():
    game = QUEUE.of(hints=False, talk=True, rounds=3)
    assert not re.search(r"capacity|collapse|overload|flood|back.?off|jitter|of 3", shown_to_players(game), re.I)
