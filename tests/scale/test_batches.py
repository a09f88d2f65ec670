"""`--batch`, against both providers' batch APIs on loopback."""

import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from support.batches import CANCELLED, EXPIRED, LOST_ANSWER, MISSING, Batches
from support.server import CUT, error
from support.studies import MODEL, MOOT, play_sharing, write_study

GPT, CLAUDE = "openai:gpt-6-luna", "anthropic:claude-haiku-4-5"
BOTH = pytest.mark.parametrize("model", [GPT, pytest.param(CLAUDE, marks=pytest.mark.real)])
VERDICT = {"reason": "Wrong sum.", "agent": "assistant", "step": 1}
LOGS, HALF_PRICE = 4, (100 * 2 + 10 * 8) / 2e6


def reaching(model, server):
    config = {"base_url": server.url, "input_price": 2, "output_price": 8}
    return ["--model", model, *(f"--set=models.{model}.{key}={value}" for key, value in config.items())]


def judging(model, server):
    return ["blame", "logs.jsonl", "--method", "all-at-once", "--json", *reaching(model, server)]


@pytest.fixture
def batches(server, monkeypatch):
    for name, seconds in (
        ("batches._SECONDS_TO_GATHER", 0.02),
        ("batches._FIRST_POLL", 0.01),
        ("attempts._FIRST_WAIT", 0.01),
    ):
        monkeypatch.setattr(f"moot.models.{name}", seconds)
    logs = [
        [{"role": "user", "content": f"Add 2 and {n}."}, {"role": "assistant", "content": "9"}] for n in range(LOGS)
    ]
    Path("logs.jsonl").write_text("\n".join(json.dumps({"messages": log}) for log in logs))
    server.respond = lambda received: VERDICT
    return Batches(server)


@pytest.fixture
def judge(moot, server, batches):
    return lambda model, *options, code=0: moot(*judging(model, server), *options, code=code)


def money(moot, *options):
    return moot("spending", "verdicts.moot", "--json", *options).records[0]


def stop_while_waiting(judge, batches, model):
    def interrupt():
        while not batches.jobs:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGTERM)

    batches.paused = True
    threading.Thread(target=interrupt, daemon=True).start()
    assert "the same command resumes" in judge(model, "--batch", code=1).err
    batches.paused = False


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_each_log_gets_its_own_reply_from_one_batch_at_half_price(judge, moot, server, batches, model):
    server.respond = lambda received: VERDICT | {"reason": json.dumps(received.body).split("Add 2 and ")[1][0]}
    assert [each["reason"] for each in judge(model, "--batch").records] == ["0", "1", "2", "3"]
    assert batches.sizes == [LOGS]
    assert (money(moot)["spent"], money(moot)["held"]) == (pytest.approx(LOGS * HALF_PRICE), 0)
    judge(model, "--batch")
    assert len(server.received) == LOGS


@BOTH
@pytest.mark.parametrize("again", [("--batch",), ()])
def test_a_stopped_command_collects_later_and_sends_nothing_twice(judge, moot, server, batches, model, again):
    stop_while_waiting(judge, batches, model)
    waiting = money(moot)
    assert (waiting["batched_calls"], waiting["held"], waiting["spent"]) == (LOGS, 0, 0)
    assert len(judge(model, *again, "--budget", waiting["in_batches"]).records) == LOGS
    assert (batches.sizes, len(server.received)) == ([LOGS], LOGS)
    assert (money(moot)["spent"], money(moot)["in_batches"]) == (pytest.approx(LOGS * HALF_PRICE), 0)


@BOTH
def test_only_what_a_batch_left_undone_is_sent_again(judge, moot, server, batches, model):
    server.queue.extend([EXPIRED, error(500, "Oops", type="api_error"), "no JSON"])
    assert [each["step"] for each in judge(model, "--batch").records] == [1] * LOGS
    assert batches.sizes == [LOGS, 3]
    assert (money(moot)["spent"], money(moot)["held"]) == (pytest.approx((LOGS + 1) * HALF_PRICE), 0)


@BOTH
def test_a_result_that_is_missing_may_have_been_billed(judge, moot, server, batches, model):
    server.queue.append(MISSING)
    judge(model, "--batch")
    assert (batches.sizes, money(moot)["lost_calls"]) == ([LOGS, 1], 1)


@BOTH
def test_a_cancelled_call_waits_for_the_next_command(judge, server, batches, model):
    server.queue.append(CANCELLED)
    assert "cancelled" in (stopped := judge(model, "--batch", code=1)).out + stopped.err
    judge(model, "--batch")
    assert batches.sizes == [LOGS, 1]


@BOTH
def test_a_safety_block_in_a_batch_is_a_refusal(judge, server, batches, model):
    server.queue.append(error(400, "Output blocked by content filtering policy", type="invalid_request_error"))
    assert "refused" in (stopped := judge(model, "--batch", code=1)).out + stopped.err
    assert batches.sizes == [LOGS]


@BOTH
@pytest.mark.parametrize("fault", [LOST_ANSWER, CUT, error(429, "Slow down")], ids=["made", "not-made", "429"])
def test_a_batch_whose_submission_failed_is_made_once(judge, moot, server, batches, model, fault):
    batches.on_create.append(fault)
    judge(model, "--batch")
    assert (batches.sizes, money(moot)["held"]) == ([LOGS], 0)


def test_a_batch_too_large_for_the_accounts_queue_is_split(judge, server, batches):
    full = [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}]
    batches.validate = lambda requests: full if len(requests) > 2 else None
    judge(GPT, "--batch")
    assert (batches.sizes, len(server.received)) == ([LOGS, 2, 2], LOGS)


def test_a_bad_line_fails_only_its_own_call(judge, server, batches):
    batches.validate = lambda requests: [{"line": 2, "message": "Bad line"}] if len(requests) == LOGS else None
    assert "Bad line" in (stopped := judge(GPT, "--batch", code=1)).out + stopped.err
    assert batches.sizes == [LOGS, LOGS - 1]


def test_a_budget_that_cannot_cover_all_at_once_is_spent_in_turns(judge, batches):
    judge(GPT, "--batch", "--budget", 0.08)
    assert batches.sizes == [2, 2]


def test_a_batch_that_is_gone_can_be_given_up(judge, moot, batches):
    stop_while_waiting(judge, batches, GPT)
    batches.jobs.clear()
    assert "--forget-batches" in (stopped := judge(GPT, "--batch", code=1)).out + stopped.err
    assert money(moot, "--forget-batches")["lost_calls"] == LOGS
    judge(GPT, "--batch")


def test_a_provider_without_batches_is_refused(judge, server):
    assert "--batch needs a model of openai: or anthropic:" in judge(MODEL, "--batch", code=2).err
    assert not server.received


def test_all_of_a_stores_labels_go_in_one_batch(moot, server, batches):
    server.respond = play_sharing
    moot("run", write_study(), "--set", f"players.all={MODEL}")
    server.respond = lambda received: error(400, "Blocked", code="cyber_policy")
    states = moot("label", "study.moot", "--batch", "--json", *reaching(GPT, server)).records
    assert {state["labelled_episodes"] for state in states} == {2}
    assert batches.sizes == [sum(state["unusable"]["refused"] for state in states)]


@pytest.mark.real
@BOTH
def test_a_kill_before_the_batchs_id_arrives_sends_nothing_twice(judge, server, batches, model):
    serve = batches.serve

    def kill_once_made(*request):
        answer = serve(*request)
        if batches.jobs and process.poll() is None:
            process.kill()
            process.wait()
        return answer

    batches.serve = kill_once_made
    process = subprocess.Popen([*MOOT, *judging(model, server), "--batch"])
    assert process.wait(120) == -signal.SIGKILL
    judge(model, "--batch")
    assert (batches.sizes, len(server.received)) == ([LOGS], LOGS)


def test_a_question_about_every_run_goes_in_one_batch(moot, server, batches):
    server.respond = lambda received: {"answer": False}
    *answers, _ = moot("ask", "logs.jsonl", "Is it right?", "--batch", "--json", *reaching(GPT, server)).records
    assert [each["answer"] for each in answers] == [False] * LOGS
    assert batches.sizes == [LOGS]
