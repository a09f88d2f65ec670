import asyncio
import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from support.pages import runs_in
from support.server import error
from support.studies import MODEL, write_study

import moot


def test_the_public_names_are_these_and_each_is_documented():
    assert set(moot.__all__) >= {
        *("run_study", "open_store", "read_log", "blame_log", "Store", "Trace", "Verdict", "MootError"),
        *("Game", "Parameters", "Move", "Turn", "Outcome", "Metric"),
    }
    assert all(not getattr(moot, name).__doc__.startswith(f"{name}(") for name in moot.__all__)


def test_a_study_runs_inside_a_running_event_loop(server):
    async def cell():
        return moot.run_study(write_study(), set={"params.bonus": 5}, vary={"players.agent_1": ["reference", MODEL]})

    store = moot.open_store(asyncio.run(cell()).path)
    episodes = store.episodes()
    assert episodes["calls"].to_list() == [0, 3, 0, 3]
    assert store.conditions()["n"].to_list() == [2, 2]
    assert store.effects()["mean"][0] == store.conditions()["mean"].diff()[1] < 0
    worst = episodes.row(1, named=True)
    assert store.blame(worst["episode"]).agent == "agent_1"
    assert store.charges(worst["episode"])["charge"].sum() == pytest.approx(worst["reference_score"] - worst["score"])
    assert store.steps(worst["episode"]).height == 9


def test_unfinished_episodes_warn_and_bad_input_raises(server):
    server.respond = lambda received: error(401, "No")
    with pytest.warns(UserWarning, match="2 episodes are unfinished.*key was refused"):
        moot.run_study(write_study(), set={"players.all": MODEL})
    with pytest.raises(moot.MootError, match="does not exist"):
        moot.open_store("absent.moot")


def test_a_log_is_read_and_blamed_with_and_without_a_model(server):
    messages = [{"role": "user", "content": "Add 2 and 2."}, {"role": "assistant", "name": "adder", "content": "5"}]
    Path("log.json").write_text(json.dumps(messages))
    (trace,) = moot.read_log("log.json")
    assert (moot.blame_log(trace).agent, moot.blame_log(trace).step) == ("adder", 1)
    server.queue.append({"reason": "It is 4.", "agent": "adder", "step": 1})
    assert moot.blame_log(trace, model=MODEL, method="all-at-once").reason == "It is 4."


def test_tables_keep_their_columns_where_there_is_no_data():
    store = moot.run_study(write_study(), set={"seeds": 1})
    assert store.effects().filter(pl.col("p_holm") < 0.05).is_empty()
    assert store.conditions().schema["low"] == pl.Float64


MESSAGES = [{"role": "user", "content": "Add 2 and 2."}, {"role": "assistant", "name": "adder", "content": "5"}]


def test_messages_in_memory_are_read_blamed_compared_and_reported():
    assert [step.agent for step in moot.read_log(MESSAGES)[0].steps] == ["user", "adder"]
    assert moot.blame_log(MESSAGES).step == 1
    failed, passed = ([{"messages": MESSAGES, "passed": outcome}] * 12 for outcome in (False, True))
    blamed = moot.blame_logs([*moot.read_log(failed), *moot.read_log(passed)])
    assert [review.verdict.step for review in blamed.reviews] == [1] * 12 + [None] * 12
    assert blamed.summary()["runs"] == {"failed": 12, "passed": 12, "unknown": 0}
    assert moot.compare(failed, passed).records()[0]["reading"] == "fell"
    assert moot.write_report(MESSAGES, "page.html")
    with pytest.raises(moot.MootError, match="2 runs"):
        moot.blame_log([MESSAGES, MESSAGES])


def test_a_paid_verdict_reaches_the_report_under_any_file_name(server):
    server.queue.append({"reason": "Two and two make four.", "agent": "adder", "step": 1})
    moot.blame_log(MESSAGES, model=MODEL, method="all-at-once")
    Path("renamed.json").write_text(json.dumps(MESSAGES))
    moot.write_report("renamed.json", "page.html")
    (run,) = runs_in(Path("page.html").read_text()).values()
    assert run["reason"].endswith("Two and two make four.")
    assert MODEL in run["notes"][0]


def test_a_store_forks_and_exports_as_the_commands_do():
    assert moot.estimate_study(write_study()).records()[-1]["episodes_to_play"] == 2
    store = moot.run_study("study.toml")
    episode = store.episodes()["episode"][0]
    fork = store.fork(episode, 0, player="withholder")
    assert fork["score"] < fork["parent_score"]
    assert store.export("rows.csv") == 3
    assert [record["shortfall"] for record in store.ledgers().records()] == [0, 0]
    assert len(moot.read_log(store.path)) == 2


def test_reading_a_log_loads_no_heavy_library():
    code = f"import moot, sys; moot.read_log({MESSAGES}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"polars", "scipy", "numpy", "pydantic_ai", "altair"} & set(loaded)
