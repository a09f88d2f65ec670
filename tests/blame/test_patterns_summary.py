"""`moot blame` on many logs: outcomes, a line a run, and the summary."""

import json
from pathlib import Path

import pytest
from support.runs import write_runs


def outcomes_of(result):
    return [record["outcome"] for record in result.records]


def summary(moot, *arguments):
    (record,) = moot("blame", *arguments, "--summary", "--json").records
    return record


@pytest.mark.parametrize(
    "text",
    [
        "log,passed\n0.json,true\n1.json,false\n2.json,\n",
        "\ufeffNightly run\r\n\r\nFile Name;Result\r\nruns\\0.json;PASS\r\n;\r\n1;Fail\r\n2;n/a\r\n",
        "run\treward\n0\t1,0\n1\t0,5\n",
        "log,failed\n0.0,no\n1.0,yes\n",
    ],
)
def test_outcomes_come_from_a_table_and_are_never_assumed(moot, text):
    write_runs("runs", 3, broken=True)
    Path("runs/outcomes.csv").write_text(text, encoding="utf-8")
    result = moot("blame", "runs", "--outcomes", "runs/outcomes.csv", "--json")
    assert outcomes_of(result) == ["passed", "failed", "unknown"]
    assert [record["agent"] for record in result.records] == [None, "clerk", "clerk"]
    assert {record["patterns"][0]["pattern"] for record in result.records} == {"ignored_error"}


def test_a_row_overrides_the_log_and_may_name_a_run_by_its_id(moot):
    runs = [{"id": name, "passed": True, "messages": [{"role": "assistant", "content": "Ten."}]} for name in "ab"]
    Path("all.jsonl").write_text("\n".join(map(json.dumps, runs)))
    Path("o.csv").write_text("run_id,passed\nb,0\nc,1\n")
    result = moot("blame", "all.jsonl", "--outcomes", "o.csv", "--json")
    assert outcomes_of(result) == ["passed", "failed"] and "line 3: 'c' names no run" in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log,passed\na/0,maybe\n", "line 2: 'maybe' is no outcome"),
        ("log,passed\na/0,P\n", "'P' is no outcome"),
        ("log,score\na/0,7\n", "'7' is no outcome"),
        ("log,passed\na/0,1\na/0,0\n", "already has another outcome"),
        ("log,passed\n0.json,1\n", "fits both"),
        ("what,else\n0,1\n", "log,passed"),
        ("log,passed\n", "no outcomes"),
    ],
)
def test_a_doubtful_table_is_refused(moot, text, message):
    write_runs("runs/a", 1)
    write_runs("runs/b", 1)
    Path("o.csv").write_text(text)
    assert message in moot("blame", "runs", "--outcomes", "o.csv", code=2).err


def test_the_summary_ranks_by_excess_and_holds_blame_against_talk(moot):
    write_runs("runs", 8, broken=True, passed=False)
    write_runs("runs", 2, first=8, broken=True)
    write_runs("good", 9)
    write_runs("good", 1, first=9, broken=True)
    found = summary(moot, "runs", "--passing", "good")
    assert found["runs"] == {"failed": 8, "passed": 10, "unknown": 2}
    clerk, manager = found["agents"]
    assert (clerk["agent"], clerk["blamed"], clerk["beyond_share"], manager["beyond_share"]) == (
        "clerk",
        8,
        True,
        False,
    )
    assert clerk["share_of_talk"] == pytest.approx(1 / 3)
    first = found["patterns"][0]
    assert (first["pattern"], first["runs"]) == ("ignored_error", {"failed": 8, "passed": 1, "unknown": 2})
    assert first["excess"]["mean"] == pytest.approx(0.9) and 0 < first["excess"]["low"] < 0.6
    assert first["examples"][0]["quote"] == "Three widgets cost 30 EUR."
    assert "2 of the runs is unknown" in found["caveats"][0]


def test_a_common_pattern_ranks_below_one_that_goes_with_failure(moot):
    write_runs("runs", 4, broken=True, passed=False)
    write_runs("runs", 4, first=4, broken=True, passed=True)
    looping = [{"role": "assistant", "content": "One two three four five six seven eight nine ten eleven twelve."}] * 3
    Path("runs/loop.json").write_text(json.dumps({"messages": looping, "passed": False}))
    assert [each["pattern"] for each in summary(moot, "runs")["patterns"][:2]] == ["loop", "ignored_error"]


def test_passing_runs_inside_the_folder_count_once(moot):
    write_runs("runs/new", 1, broken=True)
    write_runs("runs/good", 2)
    found = summary(moot, "runs", "--passing", "runs/good")
    assert found["runs"] == {"failed": 0, "passed": 2, "unknown": 1} and found["subject"] == "unknown"
    assert not found["agents"][0]["beyond_share"]


def test_many_runs_get_a_line_each_and_one_gets_a_page(moot):
    write_runs("runs", 5, broken=True)
    out = moot("blame", "runs").out
    assert "runs/4.json: outcome unknown; clerk, step" in out and "Next suspects" not in out
    assert "5 runs: 5 of unknown outcome" in out and "No run is known to have failed" in out
    page = moot("blame", "runs/0.json").out
    assert "Next suspects" in page and "Blamed: clerk, step 7" in page and "failed is unknown" in page


def test_the_agent_key_reaches_the_passing_runs(moot):
    for name in ("run.json", "good.json"):
        Path(name).write_text(json.dumps([{"role": "assistant", "desk": "clerk", "content": "Ten each."}]))
    (record,) = moot("blame", "run.json", "--passing", "good.json", "--agent-key", "desk", "--json").records
    assert record["agent"] == "clerk" and not any("No passing run" in caveat for caveat in record["caveats"])


def test_the_report_has_the_same_summary(moot):
    write_runs("runs", 3, broken=True, result="Error: <b>no</b> such item")
    write_runs("good", 2, first=3)
    Path("o.csv").write_text("log,passed\n0,no\n1,no\n")
    moot("report", "runs", "--outcomes", "o.csv", "--passing", "good", "--to", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "5 runs: 2 failed, 2 passed, 1 of unknown outcome, with 2 from" in page and "+100%" in page
    assert "&lt;b&gt;no&lt;/b&gt; such item" in page and "&amp;step=7" in page
