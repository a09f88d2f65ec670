import io
import json
from pathlib import Path

import pytest
from support.server import chat
from support.studies import MODEL, SMALL_SHARING, play_sharing, write_study

PRICED = f'{SMALL_SHARING}[players]\nall = "{MODEL}"\n[models."{MODEL}"]\ninput_price = 2\noutput_price = 8\n'


def thoughtful(received):
    """Plays well, with 900 tokens of reasoning, and counts a token for three characters."""
    reply = chat(text := json.dumps(play_sharing(received)))
    read, written = len(received.prompt) // 3, 900 + len(text) // 3
    reply.body["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return reply


def width(span):
    return span["high"] / span["low"]


def test_it_needs_no_key_and_leaves_nothing_behind(moot):
    players = "players.all=anthropic:claude-haiku-4-5,openai-chat:unheard-of,local:no/such-repo,reference"
    command = ("run", write_study(), "--vary", players, "--dry-run")
    listed, local, unknown, study = moot(*command, "--json").records
    assert listed["cost"]["low"] > 0
    assert listed["calls"]["low"] == 18
    assert (local["cost"], local["seconds"]) == ({"low": 0, "high": 0}, None)
    assert (unknown["cost"], study["cost"], study["episodes"]) == (None, None, 8)
    assert "cost unknown" in moot(*command).out
    assert [path.name for path in Path().iterdir()] == ["study.toml"]


def test_the_range_holds_the_real_bill_and_narrows_after_one_seed(moot, server):
    server.respond = thoughtful
    command = ("run", write_study(PRICED), "--set", "seeds=4", "--json")
    blind = moot(*command, "--dry-run").records[0]
    assert not server.received
    first = moot(*command, "--set", "seeds=1").records[-1]["usage"][MODEL]
    stored = Path("study.moot").read_bytes()
    informed, study = moot(*command, "--dry-run").records
    elsewhere = moot(*command, "--dry-run", "--set", "params.protocol=true").records[0]
    assert Path("study.moot").read_bytes() == stored
    assert (study["episodes_to_play"], study["spent"]) == (3, pytest.approx(first["cost"]))
    whole = moot(*command).records[-1]["usage"][MODEL]

    for name in ("calls", "input_tokens", "output_tokens", "cost"):
        assert blind[name]["low"] <= whole[name] <= blind[name]["high"]
        assert elsewhere[name]["low"] <= whole[name] <= elsewhere[name]["high"]
        assert informed[name]["low"] <= whole[name] - first[name] <= informed[name]["high"]
    assert width(informed["cost"]) < 1.5 < width(elsewhere["cost"]) < width(blind["cost"])
    assert "0 of 4 episodes are to be played" in moot(*command[:-1], "--dry-run").out


def test_it_says_how_many_seeds_a_budget_buys(moot, server):
    server.respond = thoughtful
    study = write_study(PRICED)
    one_seed = moot("run", study, "--set", "seeds=1", "--json").records[-1]["usage"][MODEL]["cost"]
    command = ("run", study, "--set", "seeds=50", "--dry-run", "--budget", 11.5 * one_seed)
    assert moot(*command, "--json").records[-1]["seeds_bought"] == {"low": 9, "high": 11}
    assert "buys 9 to 11 more seeds. The study needs 49, so it does not cover" in moot(*command).out


def test_at_a_terminal_an_unbudgeted_run_shows_its_estimate_and_asks(moot, server, monkeypatch):
    monkeypatch.setattr("moot.cli.progress.TerminalMonitor.can_ask", True)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "18 to 20 calls, cost $0.0" in moot("run", write_study(PRICED), code=1).err
    assert not server.received
    assert not Path("study.moot").exists()
