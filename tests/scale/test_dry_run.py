import io
import json
from pathlib import Path

import pytest
from support.server import chat
from support.studies import MODEL, SMALL_SHARING, exported, play_sharing, write_study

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


def test_the_likely_cost_lies_between_the_bounds_and_follows_what_is_sent(moot):
    def estimate(model, thinking=""):
        study = write_study(f'{SMALL_SHARING}[players]\nall = "a"\n[agents.a]\nuse = "{model}"\n{thinking}')
        found = moot("run", study, "--dry-run", "--json").records[0]
        assert found["cost"]["low"] < found["likely_cost"] < found["cost"]["high"]
        return found["output_tokens"]["high"]

    off = "settings.thinking = false"
    assert estimate("openai:gpt-6-luna", off) * 5 < estimate("openai:gpt-6-luna")
    assert estimate("openai:gpt-5", off) == estimate("openai:gpt-5")
    assert estimate("anthropic:claude-haiku-4-5") == estimate("openai:gpt-6-luna", off)


@pytest.mark.parametrize(("model", "cached"), [("anthropic:claude-haiku-4-5", False), ("openai:gpt-6-luna", True)])
def test_prompts_below_a_providers_minimum_are_not_taken_as_cached(moot, model, cached):
    prices = [
        f"--set=models.{model}.{name}_price={price}"
        for name, price in (("input", 1), ("cached_input", 0), ("output", 0))
    ]
    found = moot(
        "run", "sharing", f"--set=players.all={model}", "--set=params.rounds=3", *prices, "--dry-run", "--json"
    ).records[0]
    assert (found["cost"]["low"] < 0.99 * found["input_tokens"]["low"] / 1e6) is cached


def many_runs(count):
    logs = [
        [{"role": "user", "content": f"Add 2 and {n}."}, {"role": "assistant", "content": "9"}] for n in range(count)
    ]
    Path("logs.jsonl").write_text("\n".join(json.dumps({"messages": log}) for log in logs))
    return ["logs.jsonl", "--model", MODEL, *(f"--set=models.{MODEL}.{side}_price=2" for side in ("input", "output"))]


def test_a_judges_dry_run_counts_runs_and_leaves_out_what_is_paid_for(moot, server):
    server.respond = lambda received: {"reason": "Wrong sum.", "agent": "assistant", "step": 1}
    command = ("blame", *many_runs(3), "--method", "all-at-once")
    assert "For 3 runs: 5 to 6 calls, cost $" in moot(*command, "--dry-run").out, "the summary's kinds take calls too"
    command += ("--json",)
    assert (server.received, [path.name for path in Path().iterdir()]) == ([], ["logs.jsonl"])
    moot(*command)
    stored = Path("verdicts.moot").read_bytes()
    many_runs(5)
    _, work = moot(*command, "--dry-run").records
    assert (work["runs"], work["calls"]["low"], work["spent"]) == (2, 2, pytest.approx(3 * 220e-6))
    assert Path("verdicts.moot").read_bytes() == stored
    moot(*command)
    sent = sum(len(each.prompt) for each in server.received[3:]) / 3
    assert work["input_tokens"]["low"] < sent < work["input_tokens"]["high"]


@pytest.mark.parametrize("method", ["trace-back", "step-by-step", "binary-search", "hybrid"])
def test_every_judge_has_a_dry_run(moot, method):
    Path("labels.csv").write_text("log,agent,step\nlogs.jsonl,assistant,1")
    logs, *model = many_runs(1)
    for command in (("blame", logs), ("score", ".", "--labels", "labels.csv")):
        *_, work = moot(*command, *model, "--method", method, "--dry-run", "--json").records
        assert (work["runs"], work["likely_cost"] > 0) == (1, True)


def test_the_question_before_spending_counts_runs(moot, server, monkeypatch):
    monkeypatch.setattr("moot.cli.progress.TerminalMonitor.can_ask", True)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "is to judge 50 runs" in moot("blame", *many_runs(50), code=1).err


def test_labels_and_forks_have_dry_runs_that_change_nothing(moot, server):
    server.respond = play_sharing
    moot("run", write_study(PRICED))
    episode = exported(moot)[0]["episode"]
    stored, calls = Path("study.moot").read_bytes(), len(server.received)
    commands = [("label", "--model", MODEL), ("fork", "--episode", episode, "--step", 2, "--player", MODEL)]
    expected = [moot(name, "study.moot", *rest, "--dry-run", "--json").records[-1] for name, *rest in commands]
    assert (Path("study.moot").read_bytes(), len(server.received)) == (stored, calls)
    server.respond = lambda received: chat(None, refusal="No.")
    for (name, *rest), work in zip(commands, expected, strict=True):
        server.received.clear()
        moot(name, "study.moot", *rest)
        assert work["calls"]["low"] <= len(server.received) <= work["calls"]["high"]
