"""The cap holds by the server's own count, and a study that it stops is still worth having."""

import re
import shlex
import time
from itertools import count
from pathlib import Path

import pytest
from support.server import CUT, chat
from support.studies import MODEL, SMALL_SHARING, exported, write_study

PRICE = 1e-6
"""Dollars a token, in or out."""


def priced_study(*models, more=""):
    tables = "".join(f'[models."{model}"]\ninput_price = 1\noutput_price = 1\n' for model in models)
    return write_study(f"{SMALL_SHARING}[vary]\nplayers.all = {list(models)}\n{more}\n{tables}")


class Till:
    """Bills every request that arrives, at a token for three characters, whether it is answered or not."""

    def __init__(self, *, talkative=False, cut_every=0, slow=""):
        self.bills, self._numbers = [], count(1)
        self._talkative, self._cut_every, self._slow = talkative, cut_every, slow

    def __call__(self, received):
        read, written = len(received.prompt) // 3, received.body["max_completion_tokens"] if self._talkative else 50
        self.bills.append((read + written) * PRICE)
        if received.body["model"] == self._slow:
            time.sleep(0.02)
        if self._cut_every and next(self._numbers) % self._cut_every == 0:
            return CUT
        reply = chat("{}")
        reply.body["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return reply


@pytest.mark.parametrize("concurrency", [1, 64])
def test_spending_never_passes_the_cap_over_several_runs(moot, server, monkeypatch, concurrency):
    monkeypatch.setattr("moot.models.attempts._FIRST_WAIT", 0.001)
    server.respond = till = Till(talkative=True, cut_every=7)
    command = ("run", priced_study(MODEL), "--set", "seeds=64", "--concurrency", concurrency)
    for cap in (0.1, 0.1, 0.2):
        assert "higher --budget" in moot(*command, "--budget", cap, code=1).err
        assert 0.8 * cap < sum(till.bills) <= cap


def test_a_batch_of_simultaneous_calls_cannot_pass_the_cap(moot, server):
    server.respond = till = Till(talkative=True)
    prices = f'[models."{MODEL}"]\ninput_price = 1\noutput_price = 1'
    study = write_study(f'game = "queue"\nplayers.all = "{MODEL}"\n{prices}')
    moot("run", study, "--budget", 0.03, "--concurrency", 64, code=1)
    assert 0.015 < sum(till.bills) <= 0.03


def test_the_money_goes_to_whole_seeds_even_where_one_model_is_slower(moot, server):
    server.respond = till = Till(slow="slow")
    command = ("run", priced_study("openai-chat:quick", "openai-chat:slow"), "--set", "seeds=20")
    moot(*command, "--budget", 0.1, code=1)
    rows = exported(moot)
    whole = [seed for seed in range(20) if all(row["status"] == "complete" for row in rows if row["seed"] == seed)]
    assert whole == list(range(len(whole)))
    assert len(whole) >= 4
    assert sum(bool(row["calls"]) for row in rows) <= 2 * (len(whole) + 1)
    assert sum(till.bills) <= 0.1

    moot(*command, "--set", "seeds=7", "--budget", 10)
    assert len(server.received) == 7 * 2 * 9


def test_an_ample_budget_holds_nothing_back(moot, server):
    def respond(received):
        deadline = time.monotonic() + 10
        while len(server.received) < 8 and time.monotonic() < deadline:
            time.sleep(0.01)
        return "{}"

    server.respond = respond
    moot("run", priced_study(MODEL), "--set", "seeds=8", "--set", "params.rounds=1", "--budget", 100)
    assert all("round 1 of 1" in each.prompt and each.at - server.received[0].at < 9 for each in server.received[:8])


def test_the_cap_does_not_stop_what_is_free(moot, server):
    tables = '[models."openai-chat:free"]\ninput_price = 0\noutput_price = 0'
    players = f"players.all={MODEL},openai-chat:free,reference"
    moot("run", priced_study(MODEL, more=tables), "--vary", players, "--budget", 0, "--concurrency", 1, code=1)
    assert [row["status"] == "complete" for row in exported(moot)] == [False, True, True] * 2
    assert {each.body["model"] for each in server.received} == {"free"}


@pytest.mark.parametrize("dry_run", [(), ("--dry-run",)])
@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--budget", "nan"), "budget"),
        (("--budget", "inf"), "must be a number of dollars"),
        (("--budget", 5), "price of openai-chat:test is unknown"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(moot, server, options, complaint, dry_run):
    assert complaint in moot("run", write_study(), "--set", f"players.all={MODEL}", *options, *dry_run, code=2).err
    assert not server.received
    assert not Path("study.moot").exists()


def test_settings_cannot_hide_the_size_of_a_reply(moot):
    agent = f'[agents.a]\nuse = "{MODEL}"\nsettings.extra_body.n = 4'
    assert "worst case" in moot("run", write_study(SMALL_SHARING + agent), "--set", "players.all=a", code=2).err


def test_a_study_that_held_money_stops_finishes_when_the_user_does_as_told(moot, server, monkeypatch):
    monkeypatch.setattr("moot.models.attempts._FIRST_WAIT", 0.001)
    server.respond = till = Till(cut_every=5)
    command = ("run", priced_study(MODEL), "--set", "seeds=6", "--budget", 0.1)
    stopped = moot(*command, code=1).err
    spent, held = map(float, re.search(r"\$([\d.]+) is spent, \$([\d.]+) is held", stopped).groups())
    assert spent < sum(till.bills) < held
    (study,) = moot(*command, "--dry-run", "--json").records[1:]
    assert (study["spent"], study["held"]) == pytest.approx((spent, held), abs=1e-4)
    moot(*shlex.split(re.search("`moot (.*?)`", stopped)[1]))
    moot(*command)
    before = moot("spending", "study.moot", "--json").records[0]
    assert sum(till.bills) <= before["spent"] + before["held"] <= 0.1
    after = moot("spending", "study.moot", "--release", "--json").records[0]
    assert (after["spent"], after["held"], after["lost_calls"]) == (before["spent"], 0, 0)
