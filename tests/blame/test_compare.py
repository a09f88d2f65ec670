from pathlib import Path

import pytest
from support.runs import write_runs

from moot.measures.stats import difference, proportion


def changes(result, **where):
    records = (each for each in result.records if each["type"] == "change" and each["condition"] is None)
    return {each["measure"]: each for each in records if where.items() <= each.items()}


def play(moot, store, text):
    Path("study.toml").write_text(text)
    moot("run", "study.toml", "--out", store)


def queue(seeds, player, more=""):
    return f'game = "queue"\nseeds = {seeds}\n[players]\nall = "{player}"\n{more}'


def test_the_interval_of_a_difference_is_newcombes():
    found = difference(proportion(56, 70), proportion(48, 80))
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_a_fix_that_worked_shows_in_the_failure_rate_and_the_pattern(moot):
    write_runs("before", 10, broken=True, passed=False)
    write_runs("before", 2, first=10)
    write_runs("after", 10, passed=True)
    found = changes(moot("compare", "before", "after", "--json"))
    failures, ignored = found["failure_rate"], found["ignored_error"]
    assert (failures["change"], failures["before"]["n"], failures["reading"]) == (-1, 10, "fell")
    assert (ignored["change"], ignored["reading"]) == (pytest.approx(-10 / 12), "fell")
    assert found["loop"]["low"] < 0 < found["loop"]["high"] and found["loop"]["reading"] == "cannot tell"
    assert "2 of the 12 runs is unknown" in moot("compare", "before", "after").out


def test_a_small_sample_does_not_read_as_no_change(moot):
    for side in ("before", "after"):
        write_runs(side, 3, passed=True)
    out = moot("compare", "before", "after").out
    assert "fallen by up to 56.1 points" in out and "runs a side" in out and "no change" not in out.lower()


def test_each_side_may_have_its_own_outcomes(moot):
    for side, passed in (("before", "no"), ("after", "yes")):
        write_runs(side, 1)
        Path(f"{side}.csv").write_text(f"log,passed\n0.json,{passed}\n")
    command = ("compare", "before", "after", "--json")
    assert changes(moot(*command))["failure_rate"]["reading"] == "no data"
    assert (
        changes(moot(*command, "--outcomes", "before.csv", "--outcomes", "after.csv"))["failure_rate"]["change"] == -1
    )
    assert "fits both" in moot(*command, "--outcomes", "before.csv", code=2).err


def test_a_broken_log_is_named_and_the_rest_are_compared(moot):
    for side in ("before", "after"):
        write_runs(side, 2, passed=True)
    Path("after/cut.json").write_text("[{")
    result = moot("compare", "before", "after", "--json", code=1)
    assert "cut.json" in result.err and changes(result)["failure_rate"]["after"]["n"] == 2


def test_stores_are_paired_on_the_seeds_that_both_have(moot):
    play(moot, "before.moot", queue(8, "flooder"))
    play(moot, "after.moot", queue(7, "reference"))
    play(moot, "others.moot", queue([50, 51], "reference"))
    result = moot("compare", "before.moot", "after.moot", "--json")
    failures = changes(result)["failure_rate"]
    assert (failures["paired"], failures["before"]["n"], failures["reading"]) == (True, 7, "fell")
    assert failures["p"] == pytest.approx(2 / 2**7) and "1 of 8 episodes are left out" in result.out
    failures = changes(moot("compare", "before.moot", "others.moot", "--json"))["failure_rate"]
    assert (failures["paired"], failures["before"]["n"], failures["after"]["n"]) == (False, 8, 2)
    same = changes(moot("compare", "others.moot", "others.moot", "--json"))
    assert same["failure_rate"]["high"] > 0.5 and same["score"]["high"] is None
    assert "Only one of" in moot("compare", "before.moot", ".", code=2).err


def test_conditions_are_paired_and_games_are_kept_apart(moot):
    for store, levels in (("before.moot", '"flooder", "reference"'), ("after.moot", '"reference", "flooder"')):
        play(moot, store, f'game = "queue"\nseeds = 2\n[vary]\nplayers.all = [{levels}]')
    records = moot("compare", "before.moot", "after.moot", "--json").records
    assert [each["change"] for each in records if each.get("measure") == "failure_rate"] == [0, 0, 0]
    play(moot, "both.moot", "seeds = 2\n[games.queue]\n[games.conformity]")
    play(moot, "other.moot", 'game = "conformity"\nseeds = 2')
    assert {each["game"] for each in moot("compare", "both.moot", "both.moot", "--json").records} == {
        "queue",
        "conformity",
    }
    assert "only one store has them: queue" in moot("compare", "both.moot", "other.moot").out
    assert "never pooled" in moot("compare", "before.moot", "other.moot", code=2).err
