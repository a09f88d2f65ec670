import json
from pathlib import Path

import pytest
from support.games import SIMULATED
from support.server import error
from support.studies import MODEL, SMALL_SHARING, exported, play_sharing, small_study, write_study

from moot.cli import terminal
from moot.games.sharing import GAME as SHARING
from moot.study.archive import Archive


def steps_of(moot, episode):
    return [step["text"] for step in moot("show", "study.moot", "--episode", episode, "--json").records[0]["steps"]]


@pytest.mark.real
@pytest.mark.parametrize("name", SIMULATED)
def test_a_fork_with_the_same_move_reproduces_its_parent(moot, name):
    moot("run", small_study(name, 'use = "reference"\nsettings.slip = 0.4'))
    (parent,) = exported(moot)
    steps = steps_of(moot, parent["episode"])
    for step in {0, len(steps) // 2}:
        command = (
            "fork",
            "study.moot",
            "--episode",
            parent["episode"],
            "--step",
            step,
            "--move",
            steps[step],
            "--json",
        )
        (fork,) = moot(*command).records
        assert (fork["score"], steps_of(moot, fork["episode"])) == (parent["score"], steps)


def test_a_fork_records_its_parent_and_stays_out_of_the_statistics(moot):
    moot("run", write_study(), "--set", "players.agent_2=withholder")
    before, parent = moot("results", "study.moot", "--json").records, exported(moot)[0]
    step = next(s["index"] for s in moot("show", "study.moot", "--json").records[0]["steps"] if s["agent"] == "agent_2")
    moot("fork", "study.moot", "--episode", parent["episode"], "--step", step, "--player", "reference")
    *_, fork = exported(moot)
    assert (fork["parent"], fork["score"]) == (parent["episode"], parent["reference_score"])
    assert moot("results", "study.moot", "--json").records == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--step", 99, "--move", "{}"), "no step 99"),
        (("--step", 0, "--move", "{"), "A legal move here is"),
        (("--step", 0, "--move", '{"submissions": ["T9"]}'), "illegal at step 0"),
        (("--step", 0, "--player", "referense"), "Did you mean 'reference'"),
        (("--step", 0), "either --move"),
    ],
)
def test_a_bad_fork_is_explained_and_not_stored(moot, arguments, message):
    moot("run", write_study())
    assert message in moot("fork", "study.moot", "--episode", exported(moot)[0]["episode"], *arguments, code=2).err
    assert len(exported(moot)) == 2


def test_a_models_episode_is_blamed_without_a_call_and_confirmed_with_its_own_players(moot, server):
    # The stand-in plays well but for one turn, on which agent_1 does nothing.
    def forgetful(received):
        lapse = "You are agent_1" in received.prompt and "It is your turn in round 2" in received.prompt
        return {"note": "I forgot"} if lapse else play_sharing(received)

    server.respond = forgetful
    study = write_study(
        SMALL_SHARING.replace("seeds = 2", "seeds = [1]") + f'[models."{MODEL}"]\ninput_price = 1\noutput_price = 1'
    )
    moot("run", study, "--set", f"players.agent_1={MODEL}")
    (row,), calls = exported(moot), len(server.received)
    assert row["failed"]
    shown = moot("blame", "study.moot", "--episode", row["episode"]).out
    assert all(words in shown for words in ("It saw", "The reference would have", "I forgot", "persuasion"))
    assert len(server.received) == calls

    command = ("blame", "study.moot", "--episode", row["episode"], "--confirm", "--plays", 3, "--json")
    assert "budget" in moot(*command, "--budget", 0.001, code=1).err
    assert len(server.received) == calls
    result = moot(*command)
    (verdict,) = result.records
    assert verdict["agent"] == "agent_1"
    assert "I forgot" in steps_of(moot, row["episode"])[verdict["decisive_step"]]
    assert verdict["confirmed"][0]["gain"]["low"] > 0
    assert f"about {len(server.received) - calls} model calls" in result.err
    calls = len(server.received)
    assert moot(*command).records == [verdict]
    assert len(server.received) == calls


def test_a_store_of_another_game_version_reports_and_blames(moot, monkeypatch):
    moot("run", write_study())
    before = exported(moot)
    monkeypatch.setattr(SHARING, "version", 2)
    assert exported(moot) == before
    assert "own findings are left out" in moot("results", "study.moot").out
    assert len(moot("show", "study.moot", "--json").records) == 2
    assert len(moot("blame", "study.moot", "--json").records) == 2


def test_planted_slips_become_labelled_logs(moot):
    moot("run", "planted-slips", "--set", "seeds=12")
    moot("export", "planted-slips.moot", "--failures", "--to", "logs")
    logs = sorted(Path("logs").iterdir())
    assert len(logs) >= 3
    with Archive(Path("planted-slips.moot")) as archive:
        for path in logs:
            log, row = json.loads(path.read_text()), archive.episodes.find(path.stem)
            step = int(log["mistake_step"])
            assert step == archive.seated(row).planted_step(row.seed)
            assert (log["labels"], log["mistake_agent"]) == ("computed", log["history"][step]["name"])
    assert moot("score", "logs", "--json").records[0]["logs"] == len(logs)
    moot("fit", "logs", "--to", "weights.json")


def test_the_summary_names_the_culprit_of_each_condition(moot):
    moot("run", write_study(), "--vary", "players.agent_2=reference,withholder")
    summary = moot("blame", "study.moot").out.partition("By condition")[2]
    assert "nobody" in summary
    assert "agent_2 2/2" in summary


def test_an_unfinished_episode_is_forked_where_it_waits_and_the_calls_ahead_are_stated(moot, server):
    server.respond = lambda received: error(400, "Not now.")
    moot("run", write_study(), "--set", f"players.all={MODEL}", code=1)
    server.respond, command = play_sharing, ("fork", "study.moot", "--episode", exported(moot)[0]["episode"])
    assert "its last is 0" in moot(*command, "--step", 1, "--move", "{}", code=2).err
    assert "about 8 model calls" in moot(*command, "--step", 0, "--move", "{}").err
    assert exported(moot)[-1]["calls"] == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("blame", "kept.csv", "--metric", "taks"), "Did you mean 'tasks'"),
        (("blame", "kept.csv", "--episode", ""), "id is empty"),
        (("blame", "kept.csv", "--episode", "\udcff"), "has no episode"),
        (("export", "kept.csv", "--to", "kept.csv"), "is a store"),
        (("export", "kept.csv", "--failures", "--to", "study.toml"), "name a folder"),
    ],
    ids=range(5),
)
def test_a_mistaken_command_gets_one_message_and_leaves_the_store(moot, arguments, message):
    moot("run", write_study(), "--out", "kept.csv")
    assert moot(*arguments, code=2).err.count(message) == 1
    assert len(exported(moot, "kept.csv")) == 2


def test_an_id_stays_in_one_piece_on_a_narrow_terminal(moot, monkeypatch):
    moot("run", write_study(), "--vary", "players.all=withholder", "--vary", "params.automate=fulfilment")
    monkeypatch.setattr(terminal.out, "_width", 80)
    shown = moot("blame", "study.moot", "--confirm").out.partition("By condition")[0]
    assert max(map(len, shown.splitlines())) <= 80
    assert all(row["episode"] in shown for row in exported(moot))
