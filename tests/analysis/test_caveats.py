"""What results say of a set-up's hints, its difficulty and its word rules, and what they call a team."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from support.pages import words_in
from support.studies import MODEL, SMALL_SHARING, play_sharing, write_study

from moot import Dial
from moot.games import find
from moot.measures.frames import share_of_reference
from moot.report import study
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan

SHARING = find("sharing")


def caveats(moot, *options):
    moot("run", write_study(), *options)
    return " ".join(each["text"] for each in moot("results", "study.moot", "--json").records if "text" in each)


def test_hints_are_named_before_paying_and_beside_the_results(moot, monkeypatch, server):
    monkeypatch.setattr(SHARING, "hints", lambda game: ("the cure", "the end") if game.params.protocol else ())
    assert "hints" not in caveats(moot)
    assert "hints in 'protocol=true': the game's prompts give away the cure; the end." in caveats(
        moot, "--vary", "params.protocol=false,true"
    )
    dry = moot("run", "study.toml", "--set", "params.protocol=true", "--set", f"players.all={MODEL}", "--dry-run")
    assert "This set-up has hints" in dry.err


@pytest.mark.parametrize(
    ("plays", "harder", "warning"),
    [
        (play_sharing, "higher", "ceiling in .*openai-chat:test.* harder, raise `params.pieces` from 9"),
        (lambda received: {}, "higher", "floor in 'openai-chat:test'.* easier, lower `params.pieces`"),
        (lambda received: {}, "lower", "floor in 'openai-chat:test'.* easier, raise `params.pieces`"),
    ],
)
def test_a_model_at_either_end_is_told_which_way_to_turn_the_dial(moot, server, monkeypatch, plays, harder, warning):
    monkeypatch.setattr(SHARING, "dial", Dial("pieces", harder))
    server.respond = plays
    found = caveats(moot, "--vary", f"players.all=reference,{MODEL}")
    assert re.search(warning, found)


@pytest.mark.parametrize(
    ("game", "params", "at_ceiling"),
    [("scouts", "scatter=2", False), ("negotiation", "turns=6", False), ("pricing", "rounds=2", True)],
)
def test_matching_the_reference_is_no_ceiling_where_the_score_has_room(moot, game, params, at_ceiling):
    Path("own.toml").write_text(f'game = "{game}"\nseeds = 2\n[params]\nhints = false\n{params}\n')
    assert ("at the ceiling" in " ".join(moot("run", "own.toml").out.split())) == at_ceiling


@pytest.mark.parametrize(
    ("temptation", "advice"),
    [(45, "raise `params.temptation` from 45."), (59, "`params.temptation` is already at its hardest, 59.")],
)
def test_the_dial_is_that_of_the_task_and_is_not_turned_past_its_end(moot, temptation, advice):
    params = f'task = "dilemma"\nagents = 3\nrounds = 2\ntemptation = {temptation}'
    Path("own.toml").write_text(f'game = "conformity"\nseeds = 2\n[params]\nhints = false\n{params}\n')
    shown = " ".join(moot("run", "own.toml").out.split())
    assert advice in shown
    assert shown.count("`params.") == 1


def test_a_share_of_the_reference_is_not_negative_where_the_score_cannot_be():
    episodes = pl.DataFrame({"seed": [0, 1, 2], "score": [1, 1, 1], "reference_score": [1, 0, 0]})
    share = share_of_reference(episodes, "event")
    assert (share.mean, share.low) == (pytest.approx(3), 0)


def test_scripted_players_that_span_the_scale_get_no_warning(moot):
    assert "The score is at the" not in caveats(moot, "--vary", "players.all=reference,silent")


@pytest.mark.real
def test_a_word_rule_is_marked_and_makes_no_finding_or_verdict_about_a_model(moot, server, monkeypatch):
    name = SHARING.checkup[0].metric
    monkeypatch.setattr(SHARING, "metrics", {**SHARING.metrics, name: replace(SHARING.metrics[name], rough=True)})
    monkeypatch.setattr(study, "_figures", lambda *_: {"conditions": [], "effects": [], "own": []})
    server.respond = lambda received: play_sharing(received) | {"sends": []}
    write_study(SMALL_SHARING.replace("seeds = 2", "seeds = 7"))
    for player, verdict in (("withholder", "worse"), (MODEL, "undecided")):
        moot("run", "study.toml", "--vary", f"players.all=reference,{player}", "--set", "checkup=true")
        (found,) = (each for each in moot("results", "study.moot", "--json").records if each["type"] == "checkup")
        assert (found["verdict"], found["change"]["mean"]) == (verdict, -1)
    assert f"{name} (rough)" in moot("run", "study.toml", "--vary", f"players.all=reference,{MODEL}").out
    moot("report", "study.moot", "--metric", name, "--to", "report.html")
    findings = words_in(Path("report.html").read_text(), "findings")
    assert "A word rule makes no finding" in findings and "lowers" not in findings


@pytest.mark.parametrize(
    ("seats", "label"),
    [
        ("aaa", "a"),
        ("baa", "a + agent_1=b"),
        ("abc", "a + b + c"),
        ("aa", "reference + agent_1=a + agent_2=a"),
    ],
)
def test_a_team_is_named_for_those_who_play(seats, label):
    agents = [f"agents.{name}.use=openai-chat:{name}" for name in "abc"]
    seated = [f"players.agent_{n}={name}" for n, name in enumerate(seats, 1)]
    assert make_plan(read_study(write_study(), [*agents, *seated])).conditions[0].label == label
