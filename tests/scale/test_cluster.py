"""Studies on Dask clusters, all on loopback."""

import logging
import os
import socket
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster
from support.server import HANG, error
from support.studies import MODEL, SMALL_SHARING, exported, play_sharing, write_study

from moot.store import Database
from moot.study.cluster import driver

PRICED = f'{SMALL_SHARING}[players]\nall = "{MODEL}"\n[models."{MODEL}"]\ninput_price = 1\noutput_price = 1000\n'


def in_this_process(workers):
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=workers, processes=False, threads_per_worker=1, **options)


@pytest.fixture(scope="module")
def cluster():
    with in_this_process(workers=2) as running:
        yield running.scheduler_address


@pytest.mark.real
def test_a_worker_killed_mid_episode_costs_only_its_calls_in_flight(moot, server, monkeypatch):
    server.respond = play_sharing
    command = ("run", write_study(PRICED), "--set", "seeds=4", "--vary", f"players.all={MODEL},withholder")
    moot(*command, "--out", "alone.moot")
    needed, lost = Counter(received.prompt for received in server.received), []
    server.received.clear()
    monkeypatch.delenv("OPENAI_API_KEY")

    def respond(received):
        if received.headers["authorization"].endswith("doomed") and "round 2 of" in received.prompt:
            lost.append(received.prompt)
            if len(lost) == 2:
                workers["doomed"].kill()
            return HANG
        return play_sharing(received)

    server.respond, workers = respond, {}
    with in_this_process(workers=0) as scheduler, ExitStack() as processes:
        start = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        start += ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
        for name in ("doomed", "spared"):
            environment = os.environ | {"OPENAI_API_KEY": f"key-of-the-{name}"}
            workers[name] = processes.enter_context(subprocess.Popen(start, env=environment, stderr=subprocess.DEVNULL))
            processes.callback(workers[name].kill)
        scheduler.wait_for_workers(2, timeout=120)
        result = moot(*command, "--cluster", scheduler.scheduler_address)

    assert "was lost" in result.err
    assert exported(moot) == exported(moot, "alone.moot")
    assert Counter(received.prompt for received in server.received) == needed + Counter(lost)
    with Database(Path("study.moot")) as store:
        assert store.one("SELECT count(*) FROM reservations") == (2,)
    assert b"key-of-the" not in Path("study.moot").read_bytes() + result.err.encode()


def test_workers_share_one_budget_and_one_limit_on_calls_in_flight(moot, server, cluster):
    room, crowded = threading.Semaphore(2), []

    def respond(received):
        if not room.acquire(blocking=False):
            crowded.append(received)
        threading.Event().wait(0.01)
        room.release()
        return play_sharing(received)

    server.respond = respond
    study = write_study(PRICED + f'[agents.brief]\nuse = "{MODEL}"\nsettings.max_tokens = 10')
    command = ("run", study, "--set", "players.all=brief", "--set", "seeds=4", "--concurrency", 2, "--cluster", cluster)
    assert "higher --budget" in moot(*command, "--budget", 0.25, code=1).err
    assert 0.2 < len(server.received) * (100 * 1 + 10 * 1000) / 1e6 <= 0.25
    moot(*command, "--budget", 1)
    assert len(server.received) == 4 * 9
    assert not crowded


def test_a_bad_key_stops_the_model_and_a_paid_reply_survives_it(moot, server, cluster):
    server.queue.extend(["nonsense", error(401, "Incorrect API key: test-key")])
    command = ("run", write_study(PRICED), "--concurrency", 1, "--cluster", cluster)
    stopped = moot(*command, code=1).err
    assert "key was refused" in stopped
    assert "test-key" not in stopped
    assert len(server.received) == 2
    moot(*command)
    assert server.received[2].body["messages"][2]["content"] == "nonsense"


def test_a_worker_without_the_key_is_named_before_a_store_is_made(moot, cluster):
    complaint = moot("run", write_study(PRICED), "--cluster", cluster, code=2).err
    assert "The worker tcp://127.0.0.1" in complaint
    assert "OPENAI_API_KEY" in complaint
    assert not Path("study.moot").exists()


@pytest.mark.real
def test_a_local_cluster_listens_on_loopback_alone_and_gives_the_same_results(moot, monkeypatch):
    here, listening, play = psutil.Process(), set(), driver.Cluster.play

    def look_first(*arguments):
        for process in (here, *here.children(recursive=True)):
            listening.update(each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN)
        return play(*arguments)

    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    monkeypatch.setattr(driver.Cluster, "play", look_first)
    command = ("run", write_study(), "--vary", "players.all=reference,idler", "--set", "seeds=3")
    moot(*command, "--out", "alone.moot")
    moot(*command, "--cluster", "local")
    assert listening == {"127.0.0.1"}
    assert exported(moot) == exported(moot, "alone.moot")


def test_what_cannot_work_is_refused(moot, monkeypatch):
    study = write_study()
    assert "human cannot" in moot("run", study, "--set", "players.agent_1=human", "--cluster", "local", code=2).err
    assert "such as tcp://HOST:8786" in moot("run", study, "--cluster", "", code=2).err
    monkeypatch.setattr(driver, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert "no Dask scheduler answers" in moot("run", study, "--cluster", address, code=2).err
    monkeypatch.setattr(driver, "find_spec", lambda name: None)
    assert "needs the extra 'cluster'" in moot("run", study, "--cluster", "local", code=2).err
    assert not Path("study.moot").exists()
