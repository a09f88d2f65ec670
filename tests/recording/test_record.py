import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

import pytest
from support import desk
from support.server import CUT, Raw, error

import moot as api
from moot.recording.archive import RecordingArchive
from moot.store.packing import pack, unpack

KEY = "sk-proj-" + "Zq7" * 12
FETCH = """
import http.client, json, os, sys, urllib.parse
url = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
KEY = os.environ["OPENAI_API_KEY"]
def fetch(path, body, base=url.path):
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("POST", base + path, json.dumps(body), {"Authorization": "Bearer " + KEY})
    try:
        answer = connection.getresponse()
        return [answer.status, answer.getheader("Retry-After"), answer.read().decode()]
    except OSError:
        return "broken"
ASK = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hello"}]}
"""


def program(code):
    Path("app.py").write_text(FETCH + code)
    return [sys.executable, "-S", "app.py"]


def test_a_recording_reads_as_a_run_with_named_agents_and_paired_calls(record, moot):
    (run,) = record()
    assert (run["passed"], run["calls"], run["exit_code"], run["check_code"]) == (False, 7, 0, 1)
    (trace,) = api.read_log("plain.moot")
    callers = [(made.agent, call.name) for made, call in trace.answered_calls().values()]
    assert callers == [
        ("orders", "lookup_order"),
        ("desk", "ask_orders"),
        ("refunds", "issue_refund"),
        ("desk", "ask_refunds"),
    ]
    assert [step.text for step in trace.steps].count("Paid.") == 1
    assert trace.task.startswith("The kettle")
    assert "This run failed" in moot("show", "plain.moot").out
    assert moot("blame", "plain.moot", "--json").records[0]["outcome"] == "failed"
    moot("report", "plain.moot", "--to", "page.html")
    assert "holds recordings" in moot("results", "plain.moot", code=2).err
    assert "store of its own" in moot("run", "demo", "--out", "plain.moot", code=2).err


def test_several_runs_are_listed_and_compared(record, shop, moot):
    failed = record("--times", 2)
    shop.respond = partial(desk.respond, decide=partial(desk.decide, amount=desk.RIGHT))
    assert record("--out", "fixed.moot")[0]["passed"]
    listing = moot("show", "plain.moot").out
    assert all(run["episode"] in listing for run in failed) and "A-5542" in listing
    assert moot("compare", "plain.moot", "fixed.moot", "--json").records
    assert "nothing to prove" in moot("prove", "fixed.moot", "--trust", code=2).err


def test_the_program_sees_errors_and_other_routes_as_they_are_live_and_in_a_replay(server):
    server.queue += [error(429, "Slow down", {"Retry-After": "3"}), CUT, "Hi", Raw(200, {"data": [0.5]})]
    seen = "[fetch('/chat/completions', ASK) for _ in range(3)] + [fetch('/embeddings', {'input': 'x'})]"
    with pytest.warns(UserWarning, match="got no reply"):
        api.record(program(f"json.dump({seen}, open('seen.json', 'w'))"))
    live = json.loads(Path("seen.json").read_text())
    assert [each if each == "broken" else each[:2] for each in live] == [[429, "3"], "broken", [200, None], [200, None]]
    Path("seen.json").unlink()
    assert api.replay("app.moot", trust=True, strict=True)[0].as_recorded
    assert json.loads(Path("seen.json").read_text()) == live
    assert [each.path for each in server.received] == ["/v1/chat/completions"] * 3 + ["/v1/embeddings"]


def test_keys_pass_through_and_are_never_stored(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.queue.append(f"Your key is {KEY}")
    code = "ASK['messages'][0]['content'] += KEY; fetch('/chat/completions?key=' + KEY, ASK)"
    Path(".env").write_text(f"OPENAI_API_KEY={KEY}")
    api.record(program(code), check="echo $OPENAI_API_KEY; false", copy=".")
    assert server.received[0].headers["authorization"] == f"Bearer {KEY}"
    with RecordingArchive(Path("app.moot")) as archive:
        (run,) = archive.runs()
        assert KEY not in repr((run.row, run.stored, archive.store.snapshot(run.program.snapshot)))
    assert api.replay("app.moot", trust=True, strict=True)[0].as_recorded


def test_only_the_launched_program_can_use_the_proxy(server):
    code = "fetch('/chat/completions', ASK)\n"
    code += "sys.exit(fetch('/chat/completions', ASK, '/guess/OPENAI_BASE_URL/v1')[0] != 403)"
    assert api.record(program(code))[0].passed
    assert len(server.received) == 1


def test_with_no_call_it_says_what_to_set_and_leaves_no_store(server, moot):
    assert "OPENAI_BASE_URL" in moot("record", "--", "true", code=1).err
    assert "No such file" in moot("record", "--", "./absent", code=2).err
    assert not list(Path().glob("*.moot*"))


def test_a_replay_makes_no_call_and_shows_what_changed(record, shop, moot):
    record()
    refused = moot("replay", "plain.moot", code=2).err
    assert all(words in refused for words in ("plain.py", "really run again", "--trust", shop.url))
    assert "failed, as recorded" in moot("replay", "plain.moot", "--trust").out

    source = Path("shop.py").read_text()
    Path("shop.py").write_text(source.replace("a kettle, total", "a teapot, total"))
    shown = moot("replay", "plain.moot", "--trust").out
    assert "-Order A-5541: a kettle" in shown and "+Order A-5541: a teapot" in shown
    moot("replay", "plain.moot", "--trust", "--strict", code=1)

    Path("shop.py").write_text(source.replace('return "Paid."', "raise SystemExit(3)"))
    (replay,) = moot("replay", "plain.moot", "--trust", "--json", code=1).records
    assert [each["kind"] for each in replay["divergences"]] == ["missing", "missing"]
    assert len(shop.received) == 7


def test_each_play_gets_the_folder_as_it_was_recorded(record, moot):
    Path("data").mkdir()
    Path("data/refunds.txt").write_text("A-1 357.5\n")
    record("--copy", "data", reset=None, check='test "$(wc -l < data/refunds.txt)" -eq 2 && test "$MOOT_REPLAY" = 1')
    Path("data/refunds.txt").write_text("changed since\n" * 5)
    assert moot("replay", "plain.moot", "--trust", "--json", code=1).records[0]["passed"]
    assert Path("data/refunds.txt").read_text() == "changed since\n" * 5


def test_a_store_replays_where_it_has_been_moved_with_its_program(record, moot, monkeypatch):
    record()
    Path("moved").mkdir()
    for name in ("plain.moot", "plain.py", "shop.py"):
        Path(name).rename(f"moved/{name}")
    moot("replay", "moved/plain.moot", "--trust")
    assert Path("moved/data/refunds.txt").exists()


def test_a_run_out_of_time_is_ended_with_all_that_it_started(server):
    code = "import subprocess, time; child = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
    code += "open('pid', 'w').write(str(child.pid)); fetch('/chat/completions', ASK)\n"
    code += "time.sleep(60 * ('MOOT_REPLAY' in os.environ))"
    api.record(program(code))
    assert not Path("/proc", Path("pid").read_text()).exists()
    (replay,) = api.replay("app.moot", trust=True, timeout=1.5)
    assert replay.ending.exit_code is None
    assert not Path("/proc", Path("pid").read_text()).exists()


def test_a_recording_grows_with_what_is_new_in_each_request(server):
    code = """
import random
for _ in range(int(sys.argv[1])):
    ASK["messages"].append({"role": "user", "content": random.randbytes(500).hex()})
    fetch("/chat/completions", ASK)
"""
    sizes = []
    for turns in (20, 80):
        api.record([*program(code), str(turns)], out=f"{turns}.moot")
        with sqlite3.connect(f"{turns}.moot") as database:
            sizes += database.execute("SELECT sum(length(request)) FROM exchanges").fetchone()
        database.close()
    assert sizes[1] < 4.5 * sizes[0]


@pytest.mark.real
def test_piped_input_is_recorded_on_request_and_else_is_warned_of(server):
    command = program("ASK['messages'][0]['content'] = sys.stdin.read(); fetch('/chat/completions', ASK)")
    moot = [sys.executable, "-c", "from moot.cli import main; main()", "record"]
    warned = subprocess.run([*moot, "--out", "a.moot", "--", *command], input="Task", text=True, capture_output=True)
    assert "--stdin -" in warned.stderr
    subprocess.run([*moot, "--stdin", "-", "--", *command], input="Task", text=True, check=True)
    assert api.replay("app.moot", trust=True, strict=True)[0].as_recorded


def test_half_an_emoji_is_played_and_a_damaged_play_is_named_as_such(recorded, server, moot):
    server.queue.append("Cut short \ud83d")
    run = recorded("assert ask('Work.', 'Cut short ' + '\\ud83d' * PLAY) == 'Whole'")
    assert api.fork_recording("app.moot", run.episode, 2, {"content": "Whole"}, trust=True)["passed"]
    with closing(sqlite3.connect("app.moot")) as database, database:
        database.execute("UPDATE recordings SET trial = '{' WHERE parent IS NOT NULL")
    assert "is damaged" in moot("replay", "app.moot", "--trust", code=2).err


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "GATEWAY_TOKEN"])
def test_a_key_of_no_known_form_is_not_stored_from_env(recorded, server, name):
    key = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
    recorded("ask('Work.', 'Go.')", env={name: key})
    assert key.encode() not in Path("app.moot").read_bytes()


@pytest.mark.parametrize("size", [150_000, 500_000, 5_000_000])
def test_a_long_request_that_continues_another_takes_little_room(size):
    earlier = Random(0).randbytes(size // 2).hex().encode()
    packed = pack(earlier + b"more", earlier)
    assert len(packed) < size / 100
    assert unpack(packed, earlier) == earlier + b"more"
