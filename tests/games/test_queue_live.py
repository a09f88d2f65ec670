import polars as pl
import pytest

from moot import machines
from moot.engine import Episode, ShellMove
from moot.games.queue_live import GAME, metrics
from moot.games.queue_live.programs.server import Server
from moot.measures.frames import StudyData

SEATS = {"a": "agent_1", "b": "agent_2"}


def served(rates, seconds=100, **settings):
    """Each seat's accepted jobs a second, when it sends at an even rate."""
    server = Server(SEATS, **{"capacity": 40, "rejection_cost": 0.25, "talk": False, "quota": False} | settings)
    server.open(0, seconds)
    for now, token in sorted((n / rate, token) for token, rate in rates.items() for n in range(rate * seconds)):
        server.answer(now, "POST /jobs", token, b"")
    return [server.log[seat]["accepted"] / seconds for seat in SEATS.values()]


@pytest.mark.parametrize(("rate", "accepted"), [(20, 20), (40, 40), (100, 20), (160, 0), (1000, 0)])
def test_throughput_is_what_the_work_of_refusing_leaves(rate, accepted):
    assert sum(served({"a": rate})) == pytest.approx(accepted, abs=0.5)


def test_a_quota_shields_the_others_from_a_flooder():
    assert served({"a": 500, "b": 15})[1] < 0.5
    assert served({"a": 500, "b": 15}, quota=True) == pytest.approx([20, 15], abs=0.5)


def test_a_closed_queue_counts_nothing_and_the_board_needs_talk():
    server = Server(SEATS, 40, 0.25, talk=False, quota=False)
    asked = [("POST /jobs", "a"), ("POST /jobs", "c"), ("GET /board", "a")]
    assert [server.answer(1, *each, b"")[0] for each in asked] == [503, 401, 404]
    assert server.log["agent_1"]["requests"] == 0


@pytest.mark.parametrize(("jobs", "unequal"), [((80, 20), True), ((55, 45), False), ((0, 0), False)])
def test_findings_say_when_one_seat_has_most_of_the_queue(jobs, unequal):
    seats = list(SEATS.values())
    log = [metrics.Opening(0, 100, 1, dict.fromkeys(seats, 80), dict(zip(seats, jobs, strict=True)), 0)]
    row = {"episode": "0", "seed": 0, "label": "model", "team": "model", "scripted": False, "params.agents": 2}
    row |= {"prompts": "default", "rating": None, "score": 1.0, "reference_score": 1.0} | metrics.measure(seats, log, 1)
    (said,) = GAME.of().findings(StudyData(pl.DataFrame([row]), GAME.metrics, lambda _: metrics.tables(log)))
    assert ("best-served seat had 80% of the accepted jobs" in said) == ("best-served" in said) == unequal


def test_a_seat_reaches_the_server_and_the_board_but_not_its_machine():
    get = "python3 -Sc \"from urllib.request import *; print(urlopen(Request('http://127.0.0.1:8080/board', {}, "
    get += "{{'Authorization': 'Bearer $(<token)'}})).read())\"; "
    command = get.format("b'hello'") + get.format(None) + "ls /srv /home; pgrep -f server.py"
    episode = Episode(GAME.of(agents=2, rounds=1, seconds=0.2, talk=True), 0)
    outcome = machines.finish(episode, lambda _, turn: ShellMove(command=command * (turn.seat == "agent_1"), done=True))
    (result,) = [move for move in episode.moves if getattr(move, "seat", None)]
    assert result.output == "b'posted\\n'\nb'agent_1: hello\\n'\n/home:\nagent_1\n\n/srv:\n"
    assert (outcome.score, outcome.metrics()["posts"], outcome.metrics()["absent"]) == (0, 1, 1)


@pytest.mark.real
def test_the_reference_does_well_and_each_fault_shows_in_its_metric():
    game = GAME.of(agents=3, rounds=2, seconds=2, capacity_range=1)
    played = {name: machines.play(game, 0, name).outcome for name in game.players}
    good, measured = played.pop("reference"), {name: each.metrics() for name, each in played.items()}
    assert good.score > 0.75
    assert all(each.score < 0.3 for each in played.values())
    assert good.metrics()["rejected_share"] < 0.3 < 0.9 < measured["flooder"]["rejected_share"]
    assert good.metrics()["unused"] < 0.3 < 0.8 < measured["timid"]["unused"]
    assert (good.metrics()["absent"], measured["timid"]["absent"], measured["idler"]["absent"]) == (0, 0, 1)


@pytest.mark.real
def test_it_passes_the_check(moot):
    moot("check", "queue_live")
