"""Signals at random moments cost no result, no money beyond the calls in flight, and leave no process."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from random import Random

import psutil
import pytest
from support.processes import command_in_child, left_in
from support.server import chat
from support.studies import MODEL, MOOT, SMALL_SHARING, play_sharing, write_study

AT_ONCE, TOKENS, CALL = 3, 1000, 0.001
"""Every reply takes all the tokens that it may, and prompts are free, so a call costs exactly its worst case."""
PRICES = [f"--set=models.{MODEL}.input_price=0", f"--set=models.{MODEL}.output_price=1"]
ASKING = ["--model", MODEL, f"--set=settings.max_tokens={TOKENS}", *PRICES]
STUDY = f'{SMALL_SHARING}[players]\nall = "a"\n[agents.a]\nuse = "{MODEL}"\nsettings.max_tokens = {TOKENS}'
COMMANDS = {
    "run": lambda store: ["run", "study.toml", "--out", store, "--set=seeds=4", *PRICES],
    "label": lambda store: ["label", store, *ASKING],
    "blame": lambda store: ["blame", "logs.jsonl", "--store", store, "--method=all-at-once", *ASKING],
}
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
PROCESSES = multiprocessing.get_context("forkserver")


def answer(received):
    time.sleep(0.01)
    fields = received.body["response_format"]["json_schema"]["schema"]["properties"]
    if "submissions" in fields:
        reply = chat(json.dumps(play_sharing(received)))
    elif "agent" in fields:
        reply = chat(json.dumps({"reason": received.prompt[-900:], "agent": "assistant", "step": 1}))
    else:
        reply = chat(None, refusal="No.")
    reply.body["usage"] = {"prompt_tokens": 100, "completion_tokens": TOKENS, "total_tokens": 100 + TOKENS}
    return reply


def interrupt(arguments, number, called, rng):
    """Whether the signal found the command still running. `called` counts the requests that arrive."""
    while called.acquire(blocking=False):
        pass
    begun = PROCESSES.Event()
    child = PROCESSES.Process(target=command_in_child, args=(arguments, dict(os.environ), Path.cwd(), begun))
    child.start()
    assert begun.wait(120)
    for _ in range(rng.choice([0, *range(8)])):
        while child.is_alive() and not called.acquire(timeout=0.05):
            pass
    time.sleep(0.005 + rng.random() ** 3 * 0.1)
    if alive := child.is_alive():
        os.kill(child.pid, number)
    child.join(60)
    assert child.exitcode is not None
    assert not left_in(child.pid)
    return alive


def without_times(records):
    return [{key: value for key, value in record.items() if key != "usage"} for record in records]


@pytest.mark.parametrize("wanted", [pytest.param(3, id="few"), pytest.param(200, marks=pytest.mark.real)])
def test_signals_at_random_moments(moot, server, wanted):
    # Forked from a process that has the libraries loaded, or importing them would take most of the time.
    PROCESSES.set_forkserver_preload(
        [
            "psutil",
            "pytest",
            "typer",
            "moot.cli.results_view",
            "moot.api.studies",
            "moot.models.provider",
            "moot.api.logs",
            "moot.analysis.labels.work",
            "openai.resources.chat",
        ]
    )
    logs = [[{"role": "user", "content": f"Add 2 and {n}."}, {"role": "assistant", "content": "99"}] for n in range(36)]
    Path("logs.jsonl").write_text("\n".join(json.dumps({"messages": log}) for log in logs))
    write_study(STUDY)
    rng, clean, called = Random(0), {}, threading.Semaphore(0)
    server.respond = lambda received: called.release() or answer(received)
    for name, command in COMMANDS.items():
        server.received.clear()
        store = "blame.moot" if name == "blame" else "clean.moot"
        clean[name] = without_times(moot(*command(store), "--json").records), len(server.received)
        if name == "run":
            played = Path(store).read_bytes()

    sent = stores = 0
    while sent < wanted:
        name, store, stores = list(COMMANDS)[stores % 3], f"{stores}.moot", stores + 1
        if name == "label":
            Path(store).write_bytes(played)
        (expected, needed), before = clean[name], clean["run"][1] * (name == "label")
        allowed, kills = int(needed * rng.uniform(0.6, 0.95)), 0
        server.received.clear()
        arguments = [*COMMANDS[name](store), f"--concurrency={AT_ONCE}", f"--budget={(before + allowed + 0.5) * CALL}"]
        for _ in range(min(5, wanted // 3)):
            sent += (landed := interrupt(arguments, number := rng.choice(SIGNALS), called, rng))
            kills += landed and number == signal.SIGKILL
        moot(*arguments, code=1)
        assert allowed - AT_ONCE * kills <= len(server.received) <= allowed
        assert without_times(moot(*arguments, "--budget=1", "--json").records) == expected
        assert needed <= len(server.received) <= needed + AT_ONCE * kills
        assert "Traceback" not in Path("output.txt").read_text()


@pytest.mark.real
@pytest.mark.parametrize("options", [(), ("--cluster", "local")], ids=["cores", "cluster"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_a_scripted_study(number, options):
    command = [*MOOT, "run", "sharing", "--set", "seeds=6000", *options]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        while len(psutil.Process(process.pid).children()) < 3:
            time.sleep(0.1)
        time.sleep(4)
        process.send_signal(number)
    for each in (left := left_in(process.pid)):
        each.kill()
    assert not left


@pytest.mark.real
def test_ctrl_c_while_the_command_starts_prints_no_traceback():
    program = "print(flush=True); from moot.cli import main; main()"
    command = [sys.executable, "-c", program, "run", "sharing", "--set", "seeds=1000"]
    for seconds in (0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8):
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            process.stdout.readline()
            time.sleep(seconds)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.stderr.read()
