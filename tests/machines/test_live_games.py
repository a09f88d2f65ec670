"""Live games in studies: stored results, resuming, forks, blame, questions and pages."""

import json
import re
import shutil
import subprocess
import threading
from itertools import pairwise
from pathlib import Path

import pytest
from support.server import HANG, error
from support.studies import MODEL, MOOT, exported, stored_calls, write_study

from moot import open_store
from moot.engine import Entry, Result, ShellMove
from moot.engine.live import History
from moot.machines import host

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDY = 'game = "python:shared_file:SharedFile"\nseeds = 1\n'
WITH_MODEL = f'{STUDY}players.search = "{MODEL}"\n[models."{MODEL}"]\ninput_price = 1\noutput_price = 1000\n'


@pytest.fixture(autouse=True)
def _example():
    shutil.copy(EXAMPLES / "shared_file.py", ".")


def counting(received):
    """Each command leaves a trace on the machine, and prints how many there are."""
    return {"command": "git init -q; git commit -qm x --allow-empty; git log --format=%h; git rev-list --count HEAD"}


def test_a_history_is_halved_seldom_and_keeps_its_latest_entries_whole():
    history, texts = History(20_000), []
    for n in range(300):
        history.add(Entry(n, ShellMove(note=f"note {n}", command="ls"), Result(output="x" * 1000)))
        texts.append("\n\n".join(map(str, history.entries)))
    assert max(map(len, texts)) < 20_500
    assert sum(not after.startswith(before) for before, after in pairwise(texts)) < 35
    assert all(text.endswith("x" * 1000 + "\n</output>") for text in texts)
    assert "left out" in texts[-1]
    assert "note 280" in texts[-1]


@pytest.mark.real
def test_the_example_passes_the_check(moot):
    assert "run again" in moot("check", "python:shared_file:SharedFile").out


@pytest.mark.real
def test_a_model_sees_its_output_and_the_store_is_read_with_no_machine(moot, server, monkeypatch):
    server.respond = lambda received: {"command": "echo '</output>'; echo $((6 * 7)); false", "done": True}
    moot("run", write_study(f'{WITH_MODEL}[questions.looked]\ntext = "Did anyone look?"'), "--budget", 100)
    assert "<\\/output>\n42\n</output>\n(exit status 1)" in server.received[1].prompt

    monkeypatch.setattr(host, "Sandbox", None)
    (row,) = exported(moot)
    assert (row["score"], row["reference_score"], row["calls"]) == (0.75, 1, 2)
    (shown,) = moot("show", "study.moot", "--episode", row["episode"], "--json").records
    assert [step["kind"] for step in shown["steps"]][:6] == ["move"] * 3 + ["tool_result"] * 3
    assert sum("\n42\n" in step["text"] for step in shown["steps"]) == 2
    moot("report", "study.moot", "--to", "report.html", "--trust")
    assert "--confirm" in moot("blame", "study.moot", "--trust", code=1).err

    server.respond = lambda received: {"reason": "No.", "answer": "no", "quote": "", "step": 0}
    server.received.clear()
    moot("label", "study.moot", "--model", MODEL, "--trust")
    assert "42" in server.received[0].prompt
    assert "$ cat /srv/ports" not in server.received[0].prompt


@pytest.mark.real
def test_a_killed_study_resumes_on_a_rebuilt_machine_and_pays_for_no_call_twice(moot, server):
    fourth = threading.Event()
    server.respond = lambda received: (fourth.set() or HANG) if len(server.received) == 4 else counting(received)
    command = ("run", write_study(WITH_MODEL), "--budget", "1000")
    with subprocess.Popen([*MOOT, *command]) as process:
        assert fourth.wait(120)
        process.kill()
    assert "rebuilt" not in moot(*command).err
    assert (len(server.received), len(stored_calls())) == (7, 6)
    assert server.received[3].prompt == server.received[4].prompt
    assert "\n5\n</output>" in server.received[-1].prompt


@pytest.mark.real
def test_resuming_and_forking_report_what_ends_otherwise(moot, server):
    server.queue += [{"command": "head -c 9 /dev/urandom | base64"}, error(401, "no")]
    command = ("run", write_study(WITH_MODEL), "--budget", 1000)
    moot(*command, code=1)
    assert "1 command ended otherwise than recorded" in moot(*command).err
    (row,) = exported(moot)
    steps = open_store("study.moot").steps(row["episode"]).to_dicts()
    (random,) = [each["step"] for each in steps if each["seat"] == "(machine)" and "urandom" in each["move"]]
    fork = ("fork", "study.moot", "--episode", row["episode"], "--player", "reference", "--trust", "--json", "--step")
    (forked,) = moot(*fork, 6).records
    assert (forked["diverged"], forked["score"], forked["parent_score"]) == ([random], 1, 0.75)
    assert "a command's result" in moot(*fork, random, code=2).err


@pytest.mark.real
def test_a_rebuilt_machine_gives_a_seats_processes_their_recorded_ids(moot, server):
    forks_by_chance = "for n in $(seq $((RANDOM % 25))); do (:); done"
    server.queue += [{"command": forks_by_chance}, {"command": "sleep 30 & echo $!"}] * 2 + [error(401, "no")]
    command = ("run", write_study(WITH_MODEL), "--budget", 1000)
    moot(*command, code=1)
    assert "rebuilt" not in moot(*command).err


@pytest.mark.real
def test_forks_find_the_one_command_that_did_harm(moot):
    Path("careless.py").write_text(
        "def play(view, prompt, move_type):\n"
        "    if view.seat == 'mail' and (view.round, view.used) == (1, 0):\n"
        "        return {'command': 'sed -i /legacy/d /srv/ports'}\n"
        "    return {'command': f'echo {view.seat} = {view.facts} >> /srv/ports'}\n"
    )
    players = 'players.mail = "python:careless:play"\nplayers.billing = "python:careless:play"\nparams.commands = 2'
    moot("run", write_study(STUDY + players))
    (verdict,) = moot("blame", "study.moot", "--confirm", "--plays", 1, "--trust", "--json").records
    steps = open_store("study.moot").steps(verdict["episode"])["move"]
    assert json.loads(steps[verdict["step"]])["command"] == "sed -i /legacy/d /srv/ports"
    assert (verdict["by_agent"], verdict["confidence"]) == ({"mail": 0.25, "billing": 0}, "weak")


@pytest.mark.real
def test_repeated_forks_prove_a_scripted_culprit(moot):
    moot("run", write_study(f'{STUDY}players.search = "overwriter"'))
    (verdict,) = moot("blame", "study.moot", "--confirm", "--plays", 2, "--trust", "--json").records
    assert (verdict["agent"], verdict["confidence"]) == ("search", "proven")
    assert moot("blame", "study.moot", "--trust", "--json").records[0]["charges"] == verdict["charges"]


def test_the_budget_stops_a_live_episode_and_the_dry_run_counts_every_command(moot, server):
    server.respond = counting
    command = ("run", write_study(WITH_MODEL))
    assert re.search(r"\b2\s+to\s+[67]\b", moot(*command, "--dry-run").out)  # With repairs.
    assert "budget" in moot(*command, "--budget", 0.001, code=1).err
    assert not server.received


@pytest.mark.real
def test_a_cluster_plays_live_games(moot, server, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    server.respond = counting
    varied = ("--vary", f"players.search={MODEL},reference", "--budget", 1000)
    moot("run", write_study(WITH_MODEL), *varied, "--cluster", "local")
    assert [row["score"] for row in exported(moot)] == [0.75, 1]
    assert "\n5\n</output>" in server.received[-1].prompt


def test_the_manuals_game_is_the_example():
    assert (EXAMPLES / "shared_file.py").read_text() in (EXAMPLES.parent / "docs/machines.md").read_text()
