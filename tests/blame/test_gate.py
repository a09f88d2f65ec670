"""Comparisons that pair runs by task, and the gate."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from scipy.stats import fisher_exact
from support.logs import assistant, user, write
from support.pages import KEY

import moot as api
from moot.blame.comparison.changes import FAILURE_RATE, Change, Comparison
from moot.blame.comparison.gate import regressions
from moot.measures.stats import Counts, estimate, stratified_gap

GATE = ("compare", "before", "after", "--pair-by", "task", "--fail-if", "rose")


def write_side(folder, failing, tasks=20, task="Solve puzzle {}.", said="Done.", prefix=""):
    for n in range(tasks):
        messages = [user(task.format(n)), assistant(said)]
        write(f"{folder}/{prefix}{n}.json", {"messages": messages, "passed": n not in failing})


def test_seven_of_twenty_fixed_is_a_clear_fall_and_seven_broken_fails_the_gate(moot):
    write_side("before", range(12))
    write_side("after", range(5), prefix="other-")
    records = moot(*GATE, "--json").records
    assert (records[0]["reading"], records[0]["paired"], records[0]["p"]) == ("fell", True, pytest.approx(2 / 2**7))
    assert [each["worse"] for each in records if each["type"] == "task"] == [False] * 7 and not records[-1]["failed"]
    assert moot("compare", "before", "after", "--json").records[0]["reading"] != "fell"
    out = moot("compare", "after", "before", *GATE[3:], code=1).out
    assert "7 tasks got worse" in out and "The gate failed" in out
    moot("compare", "after", "before", "--pair-by", "task")


def test_the_test_is_mcnemars_for_pairs_and_fishers_for_one_task():
    hit, miss = Counts(1, 1), Counts(0, 1)
    pairs = stratified_gap([(hit, miss)] * 7 + [(miss, miss)] * 993)
    assert pairs.p == pytest.approx(2 / 2**7) and pairs.mean == pytest.approx(0.007) and pairs.clear_of_zero
    one = stratified_gap([(Counts(15, 20), Counts(6, 20))])
    assert one.p == pytest.approx(fisher_exact([[15, 5], [6, 14]]).pvalue) and one.mean == pytest.approx(0.45)
    many = stratified_gap([(hit, miss)] * 1045 + [(miss, hit)] * 955)
    assert many.p == pytest.approx(0.0466, abs=1e-3)


@pytest.mark.real
@pytest.mark.parametrize(("tasks", "repeats"), [(40, 1), (10, 5), (1, 30)])
def test_with_no_real_change_the_gate_seldom_fails(tasks, repeats):
    def fails(random):
        rates = [random.random() for _ in range(tasks)]
        strata = [[Counts(sum(random.random() < p for _ in range(repeats)), repeats) for _ in "ab"] for p in rates]
        change = Change(FAILURE_RATE, estimate([0.5]), estimate([0.5]), stratified_gap(strata))
        return bool(regressions([Comparison([change], [])], "rose"))

    assert sum(fails(Random(seed)) for seed in range(200)) <= 10


def test_one_task_played_many_times_can_fail_the_gate(moot):
    write_side("before", range(2), task="The one task.")
    write_side("after", range(14), task="The one task.")
    assert "2 of 20 failed, then 14 of 20" in moot(*GATE, code=1).out


def test_tasks_that_differ_in_their_words_are_paired_by_name(moot):
    write_side("before", (), task="On Monday, solve {}.")
    write_side("after", range(8), tasks=21, task="On Tuesday, solve {}.")
    assert "--pair-by name" in moot(*GATE, code=2).err
    assert "1 of 21 runs are left out" in moot("compare", "before", "after", "--pair-by", "name", *GATE[5:], code=1).out


def test_a_gate_with_no_outcomes_does_not_pass(moot):
    for side in ("before", "after"):
        write(f"{side}/0.json", [user("Solve it."), assistant("Done.")])
    assert "known outcome" in moot(*GATE, code=2).err
    assert "rose" in moot("compare", "before", "after", "--fail-if", "rise", code=2).err


def test_a_rule_fails_the_gate_only_where_any_rise_does(moot, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("gate_rules.py", "def apologises(trace):\n    return [s for s in trace.steps if 'Sorry' in s.text]\n")
    write_side("before", (), tasks=8)
    write_side("after", (), tasks=8, said="Sorry.")
    rule = ("--rule", "python:gate_rules:apologises")
    moot(*GATE, *rule)
    assert "Clearly rose: apologises" in moot(*GATE[:-1], "any-rose", *rule, code=1).out


def test_markdown_keeps_a_logs_words_inert():
    task = f"@everyone `x` <img src=a>\n| [link](b) {KEY} {{}}"
    write_side("before", (), tasks=8, task=task)
    write_side("after", range(8), tasks=8, task=task)
    result = api.compare("before", "after", pair_by="task", fail_if="rose", markdown="summary.md")
    text = Path("summary.md").read_text()
    assert result.regressed and text == result.markdown() and text.startswith("## The gate failed")
    assert "| Failure rate | 0% of 8 | 100% of 8 |" in text and KEY[3:20] not in text
    outside_code = "".join(text.split("`")[::2])
    assert "everyone" in text and not any(word in outside_code for word in ("everyone", "<img", "(b)"))


@pytest.mark.parametrize(("broken", "fixed", "fails"), [(5, 0, False), (6, 0, True), (8, 1, True), (10, 2, True)])
@pytest.mark.parametrize("tasks", [20, 1000])
def test_the_manuals_table_of_what_is_clear(broken, fixed, fails, tasks):
    hit, miss = Counts(1, 1), Counts(0, 1)
    effect = stratified_gap([(hit, miss)] * broken + [(miss, hit)] * fixed + [(miss, miss)] * (tasks - broken - fixed))
    assert (Change(FAILURE_RATE, estimate([0.5]), estimate([0.5]), effect).reading == "rose") == fails


def example(language):
    page = (Path(__file__).parents[2] / "docs/gate.md").read_text(encoding="utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", page, re.M | re.S)[1]


def test_the_manuals_pytest_example():
    test = runpy.run_path(str(write("test_agents.py", example("python"))))["test_no_clear_regression"]
    write_side("runs/main", range(6))
    write_side("runs/new", range(1, 8))
    test()
    write_side("runs/new", range(12))
    with pytest.raises(AssertionError, match="6 tasks got worse"):
        test()


@pytest.mark.real
@pytest.mark.parametrize(("failing", "codes", "words"), [(6, [0, 0, 0], "gate passed"), (12, [0, 1, 0], "gate failed")])
def test_the_manuals_ci_example(failing, codes, words):
    write_side("runs/main", range(6))
    write_side("played", range(failing))
    write("run_tasks.py", "import shutil, sys\nshutil.copytree('played', sys.argv[1])\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "step.md"}
    _install, *commands = re.findall(r"run: (.*)", example("yaml"))
    assert [subprocess.run(each, shell=True, env=environment).returncode for each in commands] == codes
    assert words in Path("step.md").read_text()
