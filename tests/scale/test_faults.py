"""A provider that fails, limits or dawdles changes the time that a study takes, and nothing else."""

import threading
import time
from itertools import cycle
from random import Random

from support.server import CUT, HANG, error
from support.studies import MODEL, exported, play_sharing, write_study

from moot.models.limiter import Limiter

PLAYED_BY_MODEL = ("--set", f"players.all={MODEL}")


def test_a_server_that_fails_one_call_in_five_gives_the_results_of_a_clean_run(moot, server, monkeypatch):
    monkeypatch.setattr("moot.models.attempts._FIRST_WAIT", 0.01)
    command = ("run", write_study(), *PLAYED_BY_MODEL, "--set", "seeds=5")
    server.respond = play_sharing
    moot(*command, "--out", "clean.moot")
    needed, attempts = len(server.received), cycle(range(5))
    faults = cycle([error(429, "Slow", {"Retry-After": "0.05"}), error(500, "Oops"), CUT, HANG, error(200, "Upstream")])
    server.respond = lambda received: play_sharing(received) if next(attempts) else next(faults)
    moot(*command, "--set", f'models."{MODEL}".timeout=1.5')
    assert len(server.received) - needed >= 1.2 * needed
    assert exported(moot) == exported(moot, "clean.moot")
    assert len({row["score"] for row in exported(moot)}) > 1


def test_a_slow_model_and_a_dead_one_do_not_hold_up_a_third(moot, server):
    quick_is_done, waited_in_vain = threading.Event(), []

    def respond(received):
        if received.body["model"] == "broke":
            return error(429, "Check your plan", code="insufficient_quota")
        if received.body["model"] == "slow" and not quick_is_done.wait(20):
            waited_in_vain.append(received)
        if sum(each.body["model"] == "quick" for each in server.received) == 18:
            quick_is_done.set()
        return "{}"

    server.respond = respond
    models = "players.all=openai-chat:slow,openai-chat:broke,openai-chat:quick"
    result = moot("run", write_study(), "--vary", models, "--concurrency", 1, code=1)
    assert "openai-chat:broke was stopped: its quota is exhausted" in result.err
    assert sum(each.body["model"] == "broke" for each in server.received) == 1
    assert not waited_in_vain
    assert [row["status"] == "complete" for row in exported(moot)] == [True, False, True] * 2


def test_a_server_with_room_for_three_is_not_flooded(moot, server, monkeypatch):
    monkeypatch.setattr("moot.models.attempts._FIRST_WAIT", 0.001)
    room, refused = threading.Semaphore(3), []

    def respond(received):
        if not room.acquire(blocking=False):
            refused.append(received)
            return error(429, "Too many at once")
        time.sleep(0.05)
        room.release()
        return "{}"

    server.respond = respond
    moot("run", write_study(), *PLAYED_BY_MODEL, "--set", "seeds=24", "--set", "params.rounds=1", "--concurrency", 24)
    # One refusal for each place too many at the start, and then one for every three replies at most.
    assert 0 < len(refused) <= 24 + 72 // 3


def test_stray_refusals_leave_the_gate_open():
    limiter, luck, limits = Limiter(100), Random(0), []
    for _ in range(5000):
        limiter.decrease() if luck.random() < 0.2 else limiter.increase()
        limits.append(limiter.limit)
    assert sum(limits) / len(limits) > 90
