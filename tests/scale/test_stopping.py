"""Ctrl-C, a full disk and a killed worker, each on real processes."""

import asyncio
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from support.studies import MODEL, MOOT, exported, play_sharing, write_study

from moot import parallel
from moot.errors import MootError

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


@pytest.mark.real
def test_ctrl_c_keeps_the_replies_in_flight_and_buys_none_twice(moot, server):
    both_asked, interrupted = threading.Barrier(3), threading.Event()

    def respond(received):
        if not interrupted.is_set():
            both_asked.wait(120)
            interrupted.wait(120)
        return play_sharing(received)

    server.respond = respond
    command = ("run", write_study(), "--set", f"players.all={MODEL}")
    with subprocess.Popen([*MOOT, *command], stderr=subprocess.PIPE, text=True) as process:
        both_asked.wait(120)
        process.send_signal(signal.SIGINT)
        assert "2 call(s) in flight" in process.stderr.readline()
        interrupted.set()
        last_words = process.stderr.read()
    assert (process.returncode, len(server.received)) == (1, 2)
    assert last_words == "Error: Interrupted. All that was done is in study.moot; the same command resumes.\n"
    moot(*command)
    assert len(server.received) == 18


@pytest.mark.real
def test_a_full_disk_stops_the_run_and_leaves_a_store_that_resumes(moot, server):
    server.respond = play_sharing
    command = ("run", write_study(), "--set", f"players.all={MODEL}", "--set", "seeds=3")
    full = subprocess.run(
        [*MOOT, *command],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert full.returncode == 1
    assert "study.moot cannot be written" in full.stderr
    assert "If the disk is full" in full.stderr
    assert "Traceback" not in full.stderr
    assert 3 < len(server.received) < 27
    assert "unfinished" in moot("results", "study.moot", code=1).out
    moot(*command)
    assert len(server.received) <= 27 + 3
    assert [row["status"] for row in exported(moot)] == ["complete"] * 3


@pytest.fixture
def eager_pool(monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(parallel, "_SECONDS_A_CHUNK", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)


def test_what_a_killed_worker_had_in_hand_is_done_again(eager_pool):
    parent, fuse = os.getpid(), Path("fuse").resolve()

    def square(number):
        if number == 5 and os.getpid() != parent and not fuse.exists():
            fuse.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(parallel.map_on_cores(square, range(12))) == [number**2 for number in range(12)]
    assert fuse.exists()


def test_work_that_kills_every_worker_ends_in_a_message(eager_pool):
    parent = os.getpid()
    with pytest.raises(MootError, match="killed twice"):
        list(parallel.map_on_cores(lambda _: os.getpid() == parent or os.kill(os.getpid(), signal.SIGKILL), range(9)))


def test_work_done_aside_leaves_the_event_loop_free():
    async def wait_for_the_loop():
        loop_ran = threading.Event()
        asyncio.get_running_loop().call_later(0.01, loop_ran.set)
        return [ran async for ran in parallel.map_aside(loop_ran.wait, [10])]

    assert asyncio.run(wait_for_the_loop()) == [True]
