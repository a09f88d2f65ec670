import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.pages import HOSTILE, runs_in, text_at, words_in
from support.server import chat, error
from support.studies import MODEL, SMALL_SHARING, exported, play_sharing, write_study

from moot.games import find
from moot.measures import charts
from moot.report import drawing, selection, study
from moot.report.packing import TextDeltas

WITHHOLDING = SMALL_SHARING.replace("seeds = 2", "seeds = 6").replace("rounds = 3", "rounds = 5") + (
    '[conditions.honest]\n[conditions.spoilt]\nplayers.agent_2 = "withholder"\n'
)


@pytest.fixture
def report(moot):
    def write(*options):
        moot("report", "study.moot", "--to", "report.html", *options)
        return Path("report.html").read_text(encoding="utf-8")

    return write


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of a small report's time, so tests of other things go without."""
    monkeypatch.setattr(study, "_figures", lambda *_: {"conditions": [], "effects": [], "own": []})


def test_the_report_agrees_with_the_results_the_export_and_the_ledger(moot, report):
    moot("run", write_study(WITHHOLDING), "--set", "params.bonus=5")
    page, rows = report(), exported(moot)
    scores = {name: [row["score"] for row in rows if row["condition"] == name] for name in ("honest", "spoilt")}
    loss = (sum(scores["honest"]) - sum(scores["spoilt"])) / 6
    findings = words_in(page, "findings")
    assert float(re.search(r"−([\d.]+) \[.*?\] Going from “honest” to “spoilt” lowers", findings)[1]) == pytest.approx(
        loss, abs=0.06
    )
    for words in (
        "agent_2 is to blame in “spoilt”",
        "Only 6 seeds",
        "Scripted players calibrate",
        find("sharing").basis,
    ):
        assert words in findings
    assert {"conditions", "effects", "yardstick", "who-answered-whom"} <= set(re.findall(r'data-name="(.*?)"', page))
    assert "6 episodes; agent_2 is blamed first" in words_in(page, "sharing-ledger")
    assert "moot run study.toml --set params.bonus=5" in words_in(page, "repeat")

    runs = runs_in(page)
    spoilt = {run["ledger"]["actual"]: run for run in runs.values() if run["title"].startswith("spoilt")}
    assert len(runs) == 6
    assert set(spoilt) == {sorted(scores["spoilt"])[place] for place in (0, 3, 5)}
    worst = spoilt[min(spoilt)]
    (verdict,) = moot("blame", "study.moot", "--episode", worst["id"], "--json").records
    assert [each["step"] for each in worst["suspects"]] == [each["step"] for each in verdict["suspects"]]
    assert sum(step.get("charge", 0) for step in worst["steps"]) == pytest.approx(verdict["shortfall"])


def test_a_models_step_holds_what_was_sent_and_said(moot, report, server, undrawn):
    server.respond = lambda received: chat(json.dumps(play_sharing(received)), reasoning_content="Hm.")
    server.queue.extend([HOSTILE, "Still no move."])
    moot("run", write_study(), "--set", "seeds=1", "--set", f"players.all={MODEL}")
    page = report()
    (run,) = runs_in(page).values()
    sent = [[text_at(run["texts"], place) for _, place in step["prompt"]] for step in run["steps"]]
    first_requests = [each.body["messages"] for each in server.received if len(each.body["messages"]) == 2]
    assert sent == [[message["content"] for message in messages] for messages in first_requests]
    first, second = run["steps"][:2]
    assert [reply["text"] for reply in first["replies"]] == [HOSTILE.replace("\x1b", "\\x1b"), "Still no move."]
    assert "invalid" in first["error"]
    assert second["reasoning"] == "Hm."
    assert json.loads(text_at(run["texts"], dict(second["view"])["seat"])) == second["agent"]
    assert "1 of 9 moves were unusable" in words_in(page, "findings")
    assert f"{MODEL} 10 1,000 0 100 unknown" in words_in(page, "cost")


def test_a_study_with_nothing_complete_shows_how_far_it_got(moot, report, server):
    server.queue.extend(["{}", error(400, "No more today.")])
    moot("run", write_study(), "--set", "seeds=1", "--set", f"players.all={MODEL}", code=1)
    page = report()
    (run,) = runs_in(page).values()
    assert (run["outcome"], len(run["steps"])) == ("unfinished", 1)
    assert "No more today." in run["reason"]
    assert "1 of 1 episodes are unfinished" in words_in(page, "findings")


def test_another_version_of_the_game_gives_moves_and_says_why_no_more(moot, report, monkeypatch):
    moot("run", write_study(WITHHOLDING))
    monkeypatch.setattr(find("sharing"), "version", 999)
    monkeypatch.setattr(find("sharing"), "earlier", {1: {"rounds": 1}})
    page = report()
    assert re.findall(r'data-name="(.*?)"', page) == ["conditions", "effects"]
    assert "cannot be replayed" in words_in(page, "sharing-ledger")
    run = next(iter(runs_in(page).values()))
    assert len(run["steps"]) == 15
    assert "version 999" in run["why_not_replayed"]
    assert not any("view" in step for step in run["steps"])


def test_code_that_a_store_names_is_not_imported(moot, report, undrawn):
    moot("run", write_study())
    Path("trap.py").write_text("open('sprung', 'w').close()\nfrom moot.games.sharing import *")
    with closing(sqlite3.connect("study.moot")) as db, db:
        db.execute("""UPDATE runs SET plan = replace(plan, '"source":"sharing"', '"source":"python:trap:Sharing"')""")
        db.execute("""UPDATE runs SET plan = replace(plan, '"sharing","version"', '"python:trap:Sharing","version"')""")
    assert "Pass --trust" in words_in(report(), "sharing-ledger")
    assert not Path("sprung").exists()


def test_a_fork_comes_with_its_parent(moot, report, undrawn):
    moot("run", write_study(WITHHOLDING))
    shown = runs_in(report())
    parent = next(row["episode"] for row in exported(moot) if row["episode"] not in shown)
    moot("fork", "study.moot", "--episode", parent, "--step", 4, "--move", "{}")
    (fork,) = (row["episode"] for row in exported(moot) if row["parent"])
    runs = runs_in(report())
    assert (runs[fork]["parent"]["id"], runs[fork]["parent"]["step"]) == (parent, 4)
    assert [each["id"] for each in runs[parent]["forks"]] == [fork]
    assert list(runs_in(report("--episode", fork[:6]))) == [fork, parent]


def test_limits_keep_each_conditions_worst_and_say_what_is_left_out(moot, report, undrawn, monkeypatch):
    moot("run", write_study(WITHHOLDING))
    whole = runs_in(report())
    for name, steps in (("_STEPS_SHOWN", 45), ("_STEPS_WITH_VIEWS", 30), ("_STEPS_WITH_PROMPTS", 15)):
        monkeypatch.setattr(selection, name, steps)
    monkeypatch.setattr(selection, "_REPLAYED_STEPS", 100)
    page = report()
    runs = list(runs_in(page).values())
    assert [run["title"].split()[0] for run in runs] == ["honest", "spoilt", "honest"]
    assert [sorted({"prompt", "view"} & run["steps"][0].keys()) for run in runs] == [["prompt", "view"], ["view"], []]
    assert page.count("is not in this file") == len(whole) - 3
    assert "too long to audit" in words_in(page, "sharing-ledger")
    monkeypatch.setattr(study, "MOST_BYTES", 0)
    assert not runs_in(report())


def test_several_games_are_reported_apart(moot, report, undrawn):
    moot("run", write_study("seeds = 1\n[games.scouts]\n[games.turf]\n"))
    page = report()
    assert {dict(run["facts"])["Game"] for run in runs_in(page).values()} == {"scouts", "turf"}
    assert words_in(page, "findings").count("A conceptual replication") == 2


def test_figures_export_and_hostile_names_stay_text(moot, report):
    moot("run", write_study(f"{SMALL_SHARING}[conditions.{json.dumps(HOSTILE)}]\n"))
    page = report("--figures", "figures")
    assert "<img" not in page
    assert "\x1b" not in page
    assert Path("figures/sharing-conditions.png").read_bytes().startswith(b"\x89PNG")
    assert Path("figures/sharing-yardstick.pdf").read_bytes().startswith(b"%PDF")
    assert Path("figures/sharing-ceiling.png").read_bytes() == Path("figures/sharing-yardstick.png").read_bytes()
    assert all(words in Path("figures/sharing-conditions.svg").read_text() for words in ("sharing: Tasks", "A dot for"))
    assert "<b>bold</b> \\x1b[31mred" in " ".join(
        ElementTree.parse("figures/sharing-conditions.svg").getroot().itertext()
    )
    assert "\x1b" not in moot("results", "study.moot").out


def test_long_names_wrap_and_a_layer_may_add_ticks_of_its_own(capfd):
    name = "a name that is far too long for one line of an axis"
    means = pl.DataFrame({"row": [name], "by": ["a"], "mean": [1.0], "low": [0.0], "high": [2.0]})
    lanes = charts.chart(means).mark_point().encode(y=charts.alt.Y("row:N").axis(grid=True, tickBand="extent"))
    drawn = drawing.svg(charts.Figure("f", "", "", charts.intervals(means, "row", "x", "by") + lanes))
    assert " ".join(re.findall(r"<tspan[^>]*>(.*?)</tspan>", drawn)) == name
    assert not capfd.readouterr().err


def test_a_chart_cannot_fetch(server):
    chart = charts.alt.Chart(f"{server.url}/rows.json").mark_point().encode(x="a:Q")
    with pytest.raises(ValueError, match="not allowed"):
        drawing.svg(charts.Figure("f", "", "", chart))


@given(st.lists(st.tuples(st.text("ab\n", max_size=8), st.booleans())))
def test_texts_that_share_lines_come_back_whole(added):
    texts = TextDeltas()
    places = [texts.add(text, series) for text, series in added]
    assert [text_at(texts.entries, place) for place in places] == [text for text, _ in added]


@pytest.mark.parametrize(
    ("options", "message"),
    [((), "--to report.html"), (("--to", "study.moot"), "ends in .html"), (("--to", "r.html"), "does not exist")],
)
def test_bad_input_is_explained(moot, options, message):
    assert message in moot("report", "study.moot", *options, code=2).err
    assert not list(Path().iterdir())


def test_a_team_a_share_and_a_measure_have_one_name_and_one_form(moot, report, undrawn):
    said = moot("run", write_study(WITHHOLDING), "--vary", "params.automate=requests,fulfilment").out
    page = report()
    findings, measures = words_in(page, "findings"), words_in(page, "sharing-conditions")
    assert "reference + " not in page + said
    assert re.search(r"spoilt: .*? makes (\d+% \[.*?\])", findings)[1] in measures
    assert measures.count("Tasks completed") == 1
    assert re.search(r"\(Gini\) ([\d.]+) ", measures)[1] in re.search(r"gini.*", said)[0]


def test_no_series_hides_or_looks_like_another():
    rows = [(f"team {n}", "all", x, 1.0, 1.0, 1.0) for n in range(9) for x in (1, 2)]
    means = pl.DataFrame(rows, schema=["team", "group", "x", "mean", "low", "high"], orient="row")
    drawn = drawing.svg(charts.Figure("f", "", "", charts.curve_panels(means, "x", ("x", "y"))))
    points = re.findall(r'aria-roledescription="point" transform="(.*?)" d="(.*?)" fill="(.*?)"', drawn)
    assert (len({place for place, *_ in points}), len({(shape, colour) for _, shape, colour in points})) == (18, 9)
