"""A real model plays. It is far too small to play well, so these test the plumbing only."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.figures import drawn_figures
from support.studies import exported, small_study

from moot import games
from moot.blame.methods.judges import CALLS
from moot.engine import LiveGame

pytestmark = pytest.mark.real
REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"


def played_by(player, game, settings):
    return small_study(game, f'use = "{player}"\nsettings = {{ {settings} }}')


@pytest.mark.parametrize("game", [name for name in games.names() if not issubclass(games.find(name), LiveGame)])
def test_it_completes_an_episode_in_process(moot, game):
    moot("run", played_by(f"local:{REPO}", game, "max_tokens = 400, max_chars = 24, max_items = 1"))
    (row,) = exported(moot)
    assert row["status"] == "complete"
    assert row["calls"] >= row["steps"] > 0
    assert row["truncated_moves"] == 0
    (shown,) = moot("show", "study.moot", "--episode", row["episode"], "--step", 0, "--json").records
    assert "note" in json.loads(shown["calls"][0]["reply"]["text"])
    (verdict,) = moot("blame", "study.moot", "--json").records
    assert sum(verdict["by_agent"].values()) == pytest.approx(row["reference_score"] - row["score"], abs=1e-7)
    moot("report", "study.moot", "--to", "report.html")
    figures = drawn_figures("study.moot", game)
    assert figures
    assert all(name in Path("report.html").read_text(encoding="utf-8") for name in figures)


@pytest.mark.parametrize("method", CALLS)
def test_it_completes_each_method_of_judging(moot, method):
    said = {"planner": "Add 2 and 2.", "adder": "It is 5.", "writer": "The answer is 5."}
    Path("log.json").write_text(json.dumps([{"role": "assistant", "name": n, "content": c} for n, c in said.items()]))
    judge = ("--model", f"local:{REPO}", "--set", "settings.max_chars=24")
    (verdict,) = moot("blame", "log.json", "--method", method, *judge, "--json").records
    assert verdict["calls"] > 0
    assert verdict["step"] in (0, 1, 2) or (method, verdict["step"]) == ("step-by-step", None)


@pytest.fixture
def served():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        REPO,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen([*command, "--dtype", "float32"]) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, "the server did not start"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_it_completes_an_episode_through_a_real_server(moot, served, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", served)
    moot("run", played_by(f"openai-chat:{REPO}", "sharing", "max_tokens = 48"), "--concurrency", 1)
    (row,) = exported(moot)
    assert (row["status"], row["steps"]) == ("complete", 6)
    assert row["input_tokens"] > 0
    assert 0 < row["output_tokens"] <= 48 * row["calls"]
