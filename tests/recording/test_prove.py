import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import psutil
import pytest
from support import desk
from support.server import HANG, Raw, error

import moot as api
from moot.errors import InputError

MENDER = ("--mender", "python:support.desk:mend")
slow = pytest.mark.real


def planted(store="plain.moot"):
    return next(step.index for step in api.read_log(store)[0].steps if desk.WRONG in step.text)


def with_model(server, decide):
    server.respond = partial(desk.respond, decide=decide)


def test_a_mended_step_is_proven_against_a_control_and_blame_then_says_so(record, shop, moot):
    (run,) = record()
    shown = moot("prove", "plain.moot", *MENDER, "--trust").out
    assert f"Proven: orders, step {planted()}. With its reply mended, " in shown
    assert "- Refund 375.5 EUR on order A-5541.\n  + Refund 357.5 EUR on order A-5541." in shown

    calls = len(shop.received)
    (proof,) = moot("prove", "plain.moot", *MENDER, "--trust", "--json").records
    assert len(shop.received) == calls == proof["calls"] + run["calls"]
    mended, control = proof["trials"]
    assert (mended["kind"], control["kind"], control["passes"]) == ("mended", "control", 0)
    assert mended["passes"] == mended["plays"] >= control["plays"] >= 3
    assert (proof["episode"], proof["mender_calls"]) == (run["episode"], 7)

    (verdict,) = moot("blame", "plain.moot", "--json").records
    assert (verdict["confidence"], verdict["agent"], verdict["step"]) == ("proven", "orders", planted())
    assert api.read_log("plain.moot", episode=proof["passing_play"])[0].passed


@pytest.mark.real
def test_a_group_of_recordings_offers_the_command_that_proves_it(record, shop, moot):
    record("--times", 4)
    with_model(shop, partial(desk.decide, amount=desk.RIGHT))
    record("--times", 5)
    (group,) = moot("blame", "plain.moot", "--summary", "--json").records[0]["groups"]
    assert (group["agent"], group["failed"], group["passed"]) == ("orders", 4, 0)
    *words, _, model = group["command"].split()
    assert words[:4] == ["moot", "prove", "plain.moot", "--episode"] and model == "PROVIDER:MODEL"
    shop.respond = desk.respond
    assert moot(*words[1:], *MENDER, "--trust", "--json").records[0]["step"] == group["examples"][0]["step"]


@pytest.mark.real
def test_a_model_mends_from_what_the_agent_saw_and_suggests_an_instruction(record, shop, moot):
    record()
    prompts = []

    def respond(received):
        if received.body["model"] != "mender":
            return desk.respond(received)
        prompts.append(received.prompt)
        seen = received.prompt.partition("The reply under review:")[0]
        if "total 357.5" not in seen:
            return {"reasoning": "", "at_fault": False}
        mended = {"text": "Refund 357.5 EUR on order A-5541.", "instruction": "Copy totals exactly."}
        return {"reasoning": "", "at_fault": True, "fault": "It swapped two digits."} | mended

    shop.respond = respond
    shown = moot("prove", "plain.moot", "--model", "openai-chat:mender", "--trust").out
    assert f"Proven: orders, step {planted()}" in shown and "It swapped two digits." in shown
    assert "--instruct 'orders=Copy totals exactly.'" in shown and "7 calls to the mender" in shown
    assert all("not the order's total" in prompt for prompt in prompts)
    assert sum("a kettle, total" in prompt for prompt in prompts) == 1


def test_a_dry_run_prices_the_programs_calls_and_runs_nothing(record, moot):
    record()
    Path("data/refunds.txt").unlink()
    prices = ("--set", "models.gpt-4o.input_price=1000", "--set", "models.gpt-4o.output_price=0")
    (estimate,) = moot("prove", "plain.moot", "--dry-run", "--json", *prices).records
    assert estimate["cost"] == pytest.approx([0.1 * calls for calls in estimate["calls"]])
    assert not Path("data/refunds.txt").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def mend(reply): pass", "must take (request, reply)"),
        ("def mend(request, reply): return 7", "returned no reply for step"),
        ("def mend(request, reply): return 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_mender_is_bad_input(record, moot, code, message):
    record()
    Path(name := f"mender{len(code)}.py").write_text(code)
    assert message in moot("prove", "plain.moot", "--mender", f"python:{name[:-3]}:mend", "--trust", code=2).err


@slow
def test_each_proof_is_printed_once_it_is_made(record, moot):
    first, _ = record("--times", 2)
    Path("tiring.py").write_text("left = [None] * 7\ndef mend(request, reply): return left.pop()")
    result = moot("prove", "plain.moot", "--mender", "python:tiring:mend", "--trust", "--json", code=2)
    assert [proof["episode"] for proof in result.records] == [first["episode"]]


@slow
@pytest.mark.parametrize("arguments", [["clock"], ["parallel"], ["parallel", "clock"]])
def test_clocks_ids_and_parallel_processes_replay_and_prove(record, shop, arguments):
    def only_one_order(messages, tools):
        return desk.decide(messages, tools, desk.WRONG if "A-5541" in json.dumps(messages) else desk.RIGHT)

    with_model(shop, only_one_order)
    (run,) = record(arguments=arguments)
    for _ in range(3):
        assert api.replay("plain.moot", trust=True, strict=True)[0].as_recorded
    assert len(shop.received) == run["calls"]
    (proof,) = api.prove("plain.moot", mender=desk.mend, trust=True)
    assert (proof.agent, proof.step, proof.notes) == ("orders", planted(), [])


@slow
def test_a_fault_that_the_model_makes_only_sometimes_is_proven_by_drawing_afresh(record, shop):
    record()
    luck = random.Random(1)
    with_model(shop, lambda *asked: desk.decide(*asked, desk.WRONG if luck.random() < 0.2 else desk.RIGHT))
    (proof,) = api.prove("plain.moot", trust=True)
    assert (proof.step, proof.mender) == (planted(), "")
    assert proof.mend_of(proof.step).diff[1] == "+ Refund 357.5 EUR on order A-5541."


@slow
def test_a_users_fork_is_tested_and_the_earliest_proven_step_is_named(record, moot):
    (run,) = record()
    fork = ("fork", "plain.moot", "--episode", run["episode"], "--trust", "--step")
    last = next(step.index for step in api.read_log("plain.moot")[0].steps if step.tool == "issue_refund")
    call = {"name": "issue_refund", "arguments": {"order": "A-5541", "amount": 357.5}}
    assert " passed; its parent" in moot(*fork, last, "--move", json.dumps({"tool_calls": [call]})).out
    moot(*fork, planted(), "--move", json.dumps({"content": "Refund 357.5 EUR on order A-5541."}))
    assert "no model's reply" in moot(*fork, 0, "--move", "{}", code=2).err
    with pytest.warns(UserWarning, match="as it is now"):
        (proof,) = api.prove("plain.moot", trust=True, copy=".", parallel=2)
    assert (proof.step, proof.later, proof.mender) == (planted(), [last], "fork")


@slow
def test_nothing_is_proven_where_no_reply_is_at_fault(record, moot):
    record(check="false")
    shown = moot("prove", "plain.moot", *MENDER, "--trust").out
    assert "Nothing is proven." in shown and f"not seen to help at step {planted()} (0 of" in shown
    assert moot("blame", "plain.moot", "--json").records[0]["confidence"] != "proven"
    assert "does not replay" in moot("prove", "plain.moot", *MENDER, "--trust", "--check", "true", code=1).out


@slow
def test_a_play_whose_change_is_never_applied_does_not_count(record):
    record()
    # From the second play on, the program stops before its first call, and its check passes.
    skip = "import os\nif os.path.exists('seen'): open('skipped', 'w'); raise SystemExit\nopen('seen', 'w')\n"
    Path("plain.py").write_text(skip + Path("plain.py").read_text())
    (proof,) = api.prove("plain.moot", mender=desk.mend, trust=True, check="test -e skipped")
    assert (proof.proven, proof.unreached, proof.trials) == (False, [planted()], [])


@slow
def test_an_instruction_is_tested_on_failed_and_passed_tasks(record, shop, moot):
    def decide(messages, tools):
        system, is_first = messages[0]["content"], "A-5541" in json.dumps(messages)
        right = "Copy" in system or (is_first if "Reverse" in system else not is_first)
        return desk.decide(messages, tools, desk.RIGHT if right else desk.WRONG)

    with_model(shop, decide)
    assert [run["passed"] for run in record("--times", 2)] == [False, True]
    instruct = ("prove", "plain.moot", "--trust", "--plays", 4, "--instruct")
    assert (
        "works: on tasks that failed, 4 of 4 runs pass with it, and 0 of 4 without"
        in moot(*instruct, "orders=Copy").out
    )
    assert [run["effect"] for run in moot(*instruct, "orders=Reverse", "--json", code=1).records] == ["fixed", "broken"]
    assert "not shown to work" in moot(*instruct, "refunds=Copy", code=1).out
    assert "Did you mean 'orders'" in moot(*instruct, "order=Copy", code=2).err


@slow
def test_the_budget_holds_the_programs_calls_and_a_provider_failure_is_no_evidence(record, shop, moot):
    (run,) = record()
    prices = ("--set", "models.gpt-4o.input_price=100", "--set", "models.gpt-4o.output_price=0")
    prove = ("prove", "plain.moot", *MENDER, "--trust", "--json", *prices)
    (stopped,) = moot(*prove, "--budget", 0.2, code=1).records
    assert "budget" in stopped["unfinished"] and not stopped["proven"]
    assert 0 < (len(shop.received) - run["calls"]) * 0.01 <= 0.2

    shop.respond = lambda received: error(500, "Down")
    (failed,) = moot(*prove, "--budget", 5, code=1).records
    assert "HTTP 500" in failed["unfinished"] and not failed["proven"]

    shop.respond = desk.respond
    (proof,) = moot(*prove, "--budget", 5).records
    assert proof["proven"] and proof["trials"][0]["passes"] == proof["trials"][0]["plays"]


@slow
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_kill_loses_no_paid_reply_and_leaves_no_child(record, shop, sent):
    (run,) = record()
    hangs_at = run["calls"] + 7
    shop.respond = lambda received: HANG if len(shop.received) == hangs_at else desk.respond(received)
    command = [sys.executable, "-c", "from moot.cli import main; main()", "prove", "plain.moot", *MENDER, "--trust"]
    process = subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(Path(desk.__file__).parents[1])})
    while len(shop.received) < hangs_at:
        assert process.poll() is None
        time.sleep(0.05)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(sent)
    process.wait(60)
    deadline = time.monotonic() + 20
    while (left := [each for each in children if is_running(each)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert children and not left
    (proof,) = api.prove("plain.moot", mender=desk.mend, trust=True)
    assert proof.proven and len(shop.received) == run["calls"] + proof.calls + 1


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_with_no_check_the_mender_is_told_what_the_program_printed(record, shop, moot):
    Path("plain.py").write_text(Path("plain.py").read_text() + "sys.exit('The customer is unhappy.')")
    record(check=None)
    shop.respond = lambda received: {"reasoning": "", "at_fault": False}
    shown = moot("prove", "plain.moot", "--model", "openai-chat:mender", "--trust").out
    assert "Nothing is proven.\nThe mender left steps 2, " in shown
    assert "> The customer is unhappy." in shop.received[-1].prompt


TWO_STEPS = "assert ask('You are the doer.', ask('You are the planner.', 'Plan.')) == 'right'"


def says(old, new):
    return lambda request, reply: {"content": new} if reply["content"] == old else None


def plans_badly(received):
    return "Bad plan." if "Plan." in received.prompt else "right" if "Good" in received.prompt else "wrong"


@slow
def test_controls_from_before_the_model_changed_prove_no_later_change(recorded, server):
    server.respond = plans_badly
    recorded(TWO_STEPS)
    assert api.prove("app.moot", mender=says("Bad plan.", "Good plan."), trust=True)[0].proven
    assert not api.try_instruction("app.moot", {"doer": "Be kind."}, plays=4, trust=True).works
    server.respond = lambda received: "right"
    assert not api.prove("app.moot", mender=says("Bad plan.", "A bad plan."), trust=True)[0].proven
    assert not api.try_instruction("app.moot", {"doer": "Be calm."}, plays=4, trust=True).works


@slow
def test_a_function_is_asked_about_every_reply_of_a_long_run(recorded, server):
    server.respond = lambda received: "wrong" if received.prompt.endswith(" 170") else "right"
    run = recorded("assert {ask('You are the doer.', f'Do part {part}') for part in range(200)} == {'right'}")
    (proof,) = api.prove("app.moot", mender=says("wrong", "right"), trust=True)
    assert run.trace.steps[proof.step].text == "wrong"


@slow
def test_a_play_is_made_again_after_a_passing_failure_of_the_provider(recorded, server):
    server.respond = plans_badly
    recorded(TWO_STEPS)
    server.queue.append(error(503, "Busy"))
    (proof,) = api.prove("app.moot", mender=says("Bad plan.", "Good plan."), trust=True)
    assert proof.proven and proof.trials[0].passes == proof.trials[0].plays


@slow
def test_an_instruction_reaches_an_agent_whose_prompt_differs_in_each_run(recorded, server):
    server.respond = lambda received: "right" if "Take care." in received.prompt else "wrong"
    recorded("assert ask('Sort the post. Weather: ' + ('heavy rain' if PLAY else 'sun'), 'Go.') == 'right'")
    assert api.try_instruction("app.moot", {"assistant": "Take care."}, plays=4, trust=True).works


@slow
@pytest.mark.parametrize("first", [None, "./absent", "./asking.py"])
def test_a_run_with_no_working_check_is_kept_and_is_proven_with_another(recorded, server, first):
    server.respond = plans_badly
    with pytest.raises(InputError, match="The run is kept") if first else nullcontext():
        recorded(TWO_STEPS.replace("assert", "open('out', 'w').write(").replace("== 'right'", ")"), check=first)
    check = "grep right out || { echo Not right; false; }"
    assert api.prove("app.moot", mender=says("Bad plan.", "Good plan."), check=check, trust=True)[0].proven
    server.respond = lambda received: {"reasoning": "", "at_fault": False}
    api.prove("app.moot", model="openai-chat:mender", check=check, trust=True)
    assert "> Not right" in server.received[-1].prompt


def test_structured_output_may_be_mended_as_an_object(recorded, server):
    server.queue.append({"total": 1})
    run = recorded("assert json.loads(ask('Add.', '1 + 1')) == {'total': 2}")
    assert api.fork_recording("app.moot", run.episode, 2, {"content": {"total": 2}}, trust=True)["passed"]


@slow
def test_a_check_that_passes_after_a_crash_is_pointed_out(recorded, server):
    server.respond = lambda received: "Wrong."
    recorded("assert ask('Work.', 'Go.') == 'Wrong.'\nopen('errors', 'w')", check="! rm errors")
    (proof,) = api.prove("app.moot", mender=lambda request, reply: "Nonsense.", trust=True)
    assert any("the program failed and its check passed" in note for note in proof.notes)


def test_a_reply_with_several_choices_is_warned_of(recorded, server):
    choices = [{"index": index, "message": {"role": "assistant", "content": "Yes."}} for index in range(2)]
    server.queue += [Raw(200, {"choices": choices})]
    with pytest.warns(match="several choices"):
        recorded("ask('Vote.', 'Go?')")


def test_a_dry_run_of_a_fork_does_not_say_that_it_runs_the_program(recorded, server, moot):
    server.queue += ["Yes."]
    fork = ("fork", "app.moot", "--episode", recorded("ask('Vote.', 'Go?')").episode, "--step", 2, "--move", '"No."')
    said = moot(*fork, "--dry-run", "--trust", code=2).err
    assert "--budget" in said and "Running" not in said
