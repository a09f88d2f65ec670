"""Verdicts from findings: on whole teams, in each output, and beside the ranker."""

import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from support.logs import only
from support.teams import invoice_chain
from support.teams.script import Script, write_runs

from moot import blame_logs
from moot.blame.methods.ranker import Passing, Ranker
from moot.blame.methods.ranker.model import SHIPPED
from moot.blame.pipeline import Reviewer
from moot.runs.source import Run

TEAMS = ["coding_agent", "grant_panel", "incident_chat", "invoice_chain", "offices", "studio_swarm", "travel_hub"]


def verdict_of(path, passing=None):
    return Reviewer(Ranker.load(), passing).review(Run(replace(only(path), passed=False))).verdict


def priced(name, amount):
    script = Script(0, None, "openai")
    script.user("Make an offer for the bike.")
    script.call("buyer", "get_listing", {"item": "bike"}, {"colour": "red"})
    script.call("buyer", "submit_offer", {"item": "bike", "price": amount}, "ok")
    script.say("buyer", "The offer is made.")
    Path(name).write_text(json.dumps(script.messages))
    return Path(name)


@pytest.mark.parametrize("name", TEAMS)
def test_most_planted_faults_are_named_and_nobody_is_accused_wrongly(name, tmp_path):
    labels = write_runs(import_module(f"support.teams.{name}"), [0], tmp_path)
    verdicts = {path: verdict_of(path) for path in labels}
    accused = {path: verdict.step for path, verdict in verdicts.items() if verdict.accuses}
    assert accused == {path: labels[path] for path in accused}
    assert len(accused) >= 0.5 * sum(step is not None for step in labels.values())


def test_both_ends_of_a_finding_stand_in_the_log(tmp_path):
    findings = 0
    for path in write_runs(invoice_chain, [0], tmp_path):
        (review,), steps = blame_logs(path).reviews, only(path).steps
        for finding in review.findings:
            findings += 1
            for end in (finding.given, finding.done):
                assert end.quote in " ".join(steps[end.step].text.split())
    assert findings >= 10


def test_what_passing_runs_often_do_is_no_fault():
    assert verdict_of(priced("run.json", 137.5)).accuses
    passing = Passing.of(only(priced(f"{amount}.json", amount)) for amount in (212.5, 98.75, 161.25))
    assert not verdict_of("run.json", passing).accuses


def test_json_keeps_the_rankers_fields_and_adds_the_findings(moot):
    found = json.loads(moot("blame", str(priced("run.json", 137.5)), "--json").out)
    assert (found["agent"], found["step"], found["confidence"]) == ("buyer", 3, "strong")
    assert len(found["suspects"]) >= 3 and all(0 < each["weight"] < 1 for each in found["suspects"])
    assert found["findings"][0]["kind"] == found["kind"] == "unsupported_value"


def test_weights_that_name_dropped_features_still_load():
    stored = json.loads(SHIPPED.read_text())
    stored["weights"] |= {"unlike_peers": 2.0, "unlike_reruns": 1.2}
    Path("old.json").write_text(json.dumps(stored))
    assert Ranker.load(Path("old.json")) == Ranker.load()


def test_a_score_counts_strong_verdicts_and_gives_the_ranker_too(moot, tmp_path):
    write_runs(invoice_chain, [0], tmp_path / "team")
    out = moot("score", "team/runs", "--labels", "team/labels.csv", "--json").out
    evidence, ranker, *_ = map(json.loads, out.splitlines())
    assert (evidence["method"], ranker["method"]) == ("evidence", "ranker")
    assert evidence["step_accuracy"] > ranker["step_accuracy"]
    assert evidence["strong"] >= 8 and evidence["strong_step_accuracy"] == 1
