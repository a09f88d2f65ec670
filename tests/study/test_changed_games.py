"""What becomes of a store when its game, or a shipped study, changes."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from support.studies import MODEL, SMALL_SHARING, exported, write_study

from moot import Metric, games
from moot.engine import Templates
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan

STORE = "study.moot"
SHARING = games.find("sharing")


def score_changed(monkeypatch, change, **metrics):
    rules = SHARING.play

    def play(self, chance):
        outcome = yield from rules(self, chance)
        return replace(outcome, score=change(self, outcome.score), metrics=lambda: {**outcome.metrics(), **metrics})

    monkeypatch.setattr(SHARING, "play", play)


@pytest.fixture
def before(moot):
    moot("run", write_study(), "--set", "players.agent_1=withholder")
    return exported(moot)


def test_a_revision_measures_stored_episodes_again_and_leaves_the_store_alone(moot, monkeypatch, before):
    stored = Path(STORE).read_bytes()
    score_changed(monkeypatch, lambda game, score: score + 100, new=7)
    monkeypatch.setattr(SHARING, "metrics", {**SHARING.metrics, "new": Metric("New")})
    monkeypatch.setattr(SHARING, "revision", SHARING.revision + 1)
    assert [(row["episode"], row["score"], row["new"]) for row in exported(moot)] == [
        (row["episode"], row["score"] + 100, 7) for row in before
    ]
    assert Path(STORE).read_bytes() == stored


def test_changed_rules_replay_only_with_the_parameters_that_bring_them_back(moot, monkeypatch, before):
    score_changed(monkeypatch, lambda game, score: score if game.params.protocol else score + 1)
    monkeypatch.setattr(SHARING, "version", 2)
    assert "version 1 of sharing" in moot("blame", STORE, code=2).err
    monkeypatch.setattr(SHARING, "earlier", {1: {"protocol": True}})
    assert len(moot("blame", STORE, "--json").records) == len(before)


def test_a_set_of_prompts_changes_only_the_ids_that_use_it(monkeypatch, tmp_path):
    def ids():
        return list(make_plan(read_study(write_study(), varies=["params.bonus=0,5"])).setups)

    old = ids()
    (tmp_path / "prompts/paid").mkdir(parents=True)
    (tmp_path / "prompts/paid/rules.jinja").write_text("New rules.")
    monkeypatch.setattr(SHARING, "prompts", Templates(SHARING).sources)
    monkeypatch.setattr(SHARING, "folder", classmethod(lambda cls: tmp_path))
    monkeypatch.setattr(SHARING, "prompt_set", lambda self: "paid" if self.params.bonus else None)
    assert [one == other for one, other in zip(old, ids(), strict=True)] == [True, False]


def test_a_changed_shipped_study_says_so_before_any_call(moot, server, monkeypatch):
    monkeypatch.setattr(games, "shipped_studies", lambda: {"tiny": Path(write_study(text, "tiny.toml"))})
    text, command = SMALL_SHARING, ("run", "tiny", "--set", f"players.all={MODEL}")
    moot(*command)
    text += "# Only a comment is new.\n"
    assert "has changed" not in moot(*command, "--set", "seeds=2").err
    text += "bonus = 5\n"
    server.received.clear()
    assert "supersedes 2 episodes that models played" in moot(*command, "--dry-run").err
    assert not server.received
    assert "The shipped study tiny has changed" in moot(*command).err
    assert "has changed" not in moot(*command).err


def test_a_team_that_release_1_called_reference_is_named_for_its_players(moot):
    seats = [f"--set=players.agent_{n}=trader" for n in (1, 2, 3)]
    moot("run", write_study(), *seats)
    with closing(sqlite3.connect("study.moot")) as db, db:
        old = "reference + agent_1=trader + agent_2=trader + agent_3=trader"
        for key in ("name", "label", "team"):
            db.execute("UPDATE runs SET plan = replace(plan, ?, ?)", (f'"{key}":"trader"', f'"{key}":"{old}"'))
        assert old in db.execute("SELECT plan FROM runs").fetchone()[0]
    assert {row["label"] for row in exported(moot)} == {"trader"}
