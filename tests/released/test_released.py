"""What a released version stored opens, whole, in this one. The files beside this never change."""

import json
import shutil
from pathlib import Path

import pytest
from support.pages import runs_in
from support.studies import MODEL, exported

from moot.study.archive import Archive
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan

HERE = Path(__file__).parent
CORRECTED = {"54649364f27b": {"answered_share": 0.8}}
"""Values that a game's later `revision` measures otherwise, by episode."""
pytestmark = pytest.mark.parametrize("released", sorted(HERE.glob("[0-9]*")), ids=lambda folder: folder.name)


def test_the_store_keeps_every_episode_label_and_call(moot, released):
    shutil.copy(released / "study.moot", ".")
    then = [json.loads(line) for line in (released / "episodes.jsonl").read_text().splitlines()]
    for old in then:
        old |= CORRECTED.get(old["episode"], {})
    assert [{name: row[name] for name in old} for row, old in zip(exported(moot), then, strict=True)] == then
    with Archive(Path("study.moot")) as archive:
        for old in then:
            calls = archive.journal.calls(old["episode"])
            assert (len(calls), len(archive.episodes.steps(old["episode"]))) == (old["calls"], old["steps"])
            assert all("You are careful." in call.messages[0]["content"] and call.reply.text for call in calls)
    assert "met" in moot("results", "study.moot").out


def test_the_study_file_gives_the_same_grid(released):
    then = [json.loads(line) for line in (released / "episodes.jsonl").read_text().splitlines()]
    plan = make_plan(read_study(str(released / "study.toml")))
    now = [(plan.conditions[index].label, row.seed) for index, row in plan.members()]
    assert now == [(row["label"], row["seed"]) for row in then if not row["parent"]]


def test_the_weights_still_rank(moot, released):
    log = HERE.parents[1] / "examples/logs/desks.json"
    assert moot("blame", log, "--weights", released / "weights.json", "--json").records[0]["step"] == 6


def test_reading_an_older_store_leaves_it_as_it_is(moot, released):
    before = (released / "study.moot").read_bytes()
    Path("old.moot").write_bytes(before)
    Path("log.json").write_text('[{"role": "assistant", "content": "Hello"}]')
    moot("results", "old.moot")
    moot("report", "log.json", "--store", "old.moot", "--to", "page.html")
    assert Path("old.moot").read_bytes() == before


def test_the_judges_verdicts_still_show_and_the_paper_s_prompts_are_the_same(moot, server, released):
    log = HERE.parents[1] / "examples/logs/desks.json"
    shutil.copy(released / "verdicts.moot", ".")
    moot("report", log, "--to", "page.html")
    (page,) = runs_in(Path("page.html").read_text()).values()
    assert (page["suspects"][0]["step"], page["reason"].endswith("Because.")) == (4, True)
    for method in ("all-at-once", "step-by-step", "binary-search", "hybrid"):
        assert moot("blame", log, "--model", MODEL, "--method", method, "--json").records[0]["calls"]
    assert not server.received
