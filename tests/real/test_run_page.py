"""A run's page in a real browser: layout, search, keys, patterns, small screens and forks."""

import json
import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.pages import HOSTILE, KEY, runs_in, write_log
from support.studies import SMALL_SHARING, exported, write_study

pytestmark = pytest.mark.real

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 700}
on_both_screens = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
QUERY = 'SELECT name\nFROM stations\nWHERE city = "東京"'


def says(text, name="planner"):
    return {"role": "assistant", "name": name, "content": text}


def calls(text="", **arguments_by_id):
    made = [
        {"id": id_, "type": "function", "function": {"name": "lookup", "arguments": json.dumps(arguments)}}
        for id_, arguments in arguments_by_id.items()
    ]
    return says(text) | {"tool_calls": made}


def returns(id_, text):
    return {"role": "tool", "tool_call_id": id_, "content": text}


@pytest.fixture
def report(moot):
    """The report of a log whose messages, from step 1 on, are those given."""

    def written(*messages):
        Path("run.json").write_text(json.dumps([{"role": "user", "content": "Plan my trip."}, *messages]))
        moot("report", "run.json", "--to", "report.html")
        return "report.html"

    return written


def expect_step(tab, index):
    expect(tab.locator("#detail h2").first).to_contain_text(f"Step {index} ")


def go_to(tab, index):
    tab.evaluate("step => location.hash = `step=${step}`", index)
    expect_step(tab, index)


def expect_in_sight(element):
    """On the screen, clipped by no box, and under nothing else."""
    expect(element).to_be_in_viewport(ratio=0.95)
    assert element.evaluate("""element => {
        const { x, y, width, height } = element.getClientRects()[0];
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def test_a_call_shows_its_arguments_by_name_and_links_to_its_result(report, page):
    first = {"query": QUERY, "zip": "0150", "limit": "5", "id": 12345678901234567891, "ratio": float("nan")}
    second = {HOSTILE: [HOSTILE], "password": "hunter2hunter2", "script": f"run\n{KEY}"}
    lookalike = 'I ran lookup({"query": "all"}) before.'
    with page(report(calls(lookalike, a=first, b=second), returns("b", "Second."), returns("a", "First."))) as tab:
        go_to(tab, 1)
        expect(tab.locator(".prose")).to_have_text(lookalike)
        one, other = tab.locator(".call").all()
        assert one.locator("dt").all_text_contents() == list(first)
        assert one.locator("dd").all_text_contents() == [QUERY, "0150", '"5"', "12345678901234567891", "NaN"]
        assert other.locator("dd").all_text_contents()[1:] == ["[masked]", "run\n[masked]"]
        assert tab.locator("img").count() == 0

        one.get_by_role("link").click()
        expect_step(tab, 3)
        expect(tab.locator(".answers")).to_contain_text("lookup(query: SELECT name")
        tab.get_by_text("Called at step 1").click()
        expect_step(tab, 1)


LAYOUTS = {
    r'{"9": {"city": "\u6771\u4eac", "at": [1, 2.50]}, "1": 12345678901234567891, "none": {}}': (
        '{\n  "9": {\n    "city": "東京",\n    "at": [1, 2.50]\n  },\n  "1": 12345678901234567891,\n  "none": {}\n}\n'
    ),
    r'{"out": "a \"b\"\nC:\\new\u202e"}': '{\n  "out": "\n    a "b"\n    C:\\new\\u202e\n  "\n}\n',
    "[{'ok': True}]": "[\n  {\n    'ok': True\n  }\n]\n",
    '{"a": 1}\n{"a": 2}': '{\n  "a": 1\n}\n{\n  "a": 2\n}\n',
    '{"rows": [{"name": "cut sho': '{\n  "rows": [\n    {\n      "name": "cut sho\n',
    "Ledger:\n" + json.dumps({"next": "東京" * 6}, indent=1) + "\nDone.": '{\n  "next": "' + "東京" * 6 + '"\n}\n',
    r"[INFO] wrote C:\new": r"[INFO] wrote C:\new",
    "[1] [2] [3]": "[1] [2] [3]",
    "[0.5 0.25 4]": "[0.5 0.25 4]",
}


def test_json_is_indented_with_nothing_changed_and_code_is_set_apart(report, page):
    fenced = "Try this:\n```python\nif late:\n    run()\n```\nThen stop."
    with page(report(says(fenced), *(returns("a", text) for text in LAYOUTS))) as tab:
        go_to(tab, 1)
        assert tab.locator(".content > *").all_text_contents() == [
            "Try this:",
            "python",
            "if late:\n    run()",
            "Then stop.",
        ]
        for index, laid_out in enumerate(LAYOUTS.values(), 2):
            go_to(tab, index)
            assert laid_out in tab.locator(".content pre").all_text_contents()
        go_to(tab, 2)
        tab.get_by_text("Plain text").click()
        expect(tab.locator("#detail details pre")).to_have_text(next(iter(LAYOUTS)))


def test_search_finds_text_as_it_was_written_and_as_it_was_logged(report, page):
    with page(report(calls(a={"query": QUERY}), returns("a", r'{"stop":"\u4e0a\u91ce","open":true}'))) as tab:
        for words, index, marked in (
            ("name FROM stations", 1, "name\nFROM stations"),
            ("上野", 2, "上野"),
            ('city = "東京"', 1, 'city = "東京"'),
            ('"open":true}', 2, '"open": true}'),
            (r"name\nFROM", 1, r"name\nFROM"),
        ):
            tab.fill("#search", words)
            expect(tab.locator("#count")).to_have_text("1 of 3 steps")
            expect_step(tab, index)
            assert "".join(tab.locator("#detail mark.found").all_text_contents()).split() == marked.split()


@on_both_screens
def test_enter_brings_each_match_into_view_and_wraps(report, page, viewport):
    filler = "".join(f"Line {n} of the timetable.\n" for n in range(300))
    messages = calls(a={}), returns("a", f"{filler}Ferry one\n{filler}Ferry two"), says(f"{filler}Ferry three")
    with page(report(*messages), viewport=viewport) as tab:
        go_to(tab, 0)
        tab.keyboard.press("/")
        tab.keyboard.type("ferry")
        keys = ["End", *["Enter"] * 3, *["Shift+Enter"] * 2]
        for key, following in zip(keys, ["one", "two", "three", "one", "three", "two"], strict=True):
            tab.keyboard.press(key)
            current = tab.locator("mark.current")
            assert current.evaluate("mark => mark.nextSibling.data").split()[0] == following
            expect_in_sight(current)
            expect_in_sight(tab.locator("#search"))


def test_the_keys_work_after_an_agent_is_chosen(moot, page):
    moot("report", log := write_log(length=12), "--to", "report.html")
    suspects = [each["step"] for each in moot("blame", log, "--json").records[0]["suspects"]]
    with page("report.html") as tab:
        go_to(tab, 0)
        tab.focus("#agent")
        tab.select_option("#agent", "clerk")
        expect_step(tab, 2)
        tab.keyboard.press("ArrowDown")
        expect_step(tab, 4)
        for key, index in (("j", 6), ("ArrowRight", 8), ("k", 6), ("Home", 2)):
            tab.focus("#agent")
            tab.keyboard.press(key)
            expect_step(tab, index)
        tab.keyboard.press("s")
        expect_step(tab, suspects[(suspects.index(2) + 1) % len(suspects) if 2 in suspects else 0])
        tab.keyboard.press("/")
        expect(tab.locator("#search")).to_be_focused()
        expect(tab.locator("#agent")).to_have_value("clerk")


def test_a_patterns_link_leads_to_a_marked_step(moot, report, page):
    tries = [each for id_ in "abc" for each in (calls(**{id_: {"query": QUERY}}), returns(id_, "Error: no table"))]
    report(*tries, says("I could not look it up."))
    Path("logs").mkdir()
    Path("run.json").rename("logs/run.json")
    moot("report", "logs", "--to", "report.html")
    (hit,) = moot("blame", "logs/run.json", "--json").records[0]["patterns"]
    with page("report.html") as tab:
        tab.locator("#pattern-loop a").click()
        expect_step(tab, hit["step"])
        expect(tab.locator(".evidence p:has(.pattern)")).to_contain_text(hit["evidence"])
        expect(tab.locator("#detail mark.quote").first).to_be_visible()
        expect(tab.locator("#steps [aria-current=true] .pattern")).to_be_visible()
        diamond, cursor = (tab.locator(f".lanes .{each}").bounding_box() for each in ("pattern", "cursor"))
        assert diamond["x"] < cursor["x"] + cursor["width"]
        assert cursor["x"] < diamond["x"] + diamond["width"]


@on_both_screens
def test_the_blamed_lane_and_step_of_thirty_agents_are_in_view_and_edits_are_wide(moot, page, viewport):
    study = 'game = "workshop"\nseeds = 1\nparams = {agents = 30, rounds = 2}\nplayers.agent_27 = "clobberer"'
    moot("run", write_study(study))
    moot("report", "study.moot", "--episode", exported(moot)[0]["episode"], "--to", "report.html")
    with page("report.html", viewport=viewport) as tab:
        expect(tab.locator("#detail h2")).to_contain_text("agent_27")
        expect_in_sight(tab.locator("#detail h2"))
        expect_in_sight(tab.locator(".lanes .suspect").last)
        edit, detail = (tab.locator(each).first.bounding_box() for each in (".versus dd pre", "#detail"))
        assert edit["width"] > 0.9 * detail["width"]
        assert tab.evaluate("document.documentElement.scrollWidth") == viewport["width"]

        tab.locator("#steps a", has_text="agent_28").last.click()
        expect(tab.locator("#detail h2")).to_contain_text("agent_28")
        expect_in_sight(tab.locator("#detail h2"))
        tab.click("#next") if viewport is PHONE else tab.keyboard.press("j")
        expect(tab.locator("#detail h2")).to_contain_text("agent_29")


def fork_page(moot, step, *change):
    """Forks the store's first episode and reports the fork. Returns the rows of both."""
    parent = exported(moot)[0]
    moot("fork", "study.moot", "--episode", parent["episode"], "--step", step, *change)
    (fork,) = (row for row in exported(moot) if row["parent"])
    moot("report", "study.moot", "--episode", fork["episode"], "--to", "fork.html")
    return fork, parent


def test_a_fork_and_its_parent_share_one_scale_and_give_both_scores(moot, page):
    moot("run", write_study(SMALL_SHARING), "--set", "seeds=1", "--set", "players.agent_2=withholder")
    rows = fork_page(moot, 7, "--player", "reference")
    shortfalls = [row["reference_score"] - row["score"] for row in rows]
    assert 0 < shortfalls[0] < shortfalls[1]
    with page("fork.html") as tab:
        expect(tab.locator(".timeline h3")).to_contain_text([f"scored {row['score']:g}" for row in rows])
        expect(tab.locator("#run-facts")).to_contain_text(f"Its parent{rows[1]['score']:g}")
        heights = [re.findall(r"[ V]([\d.]+)", line.get_attribute("d")) for line in tab.locator(".worth").all()]
        falls = [float(each[-1]) - float(each[0]) for each in heights]
        assert falls[0] / falls[1] == pytest.approx(shortfalls[0] / shortfalls[1])


def test_the_keys_reach_the_steps_of_a_parent_that_outlasts_its_fork(moot, page):
    moot("run", write_study('game = "negotiation"\nseeds = 1'))
    fork, parent = fork_page(moot, 0, "--move", '{"action": "walk_away"}')
    runs = runs_in(Path("fork.html").read_text())
    fork_length, parent_length = (len(runs[row["episode"]]["steps"]) for row in (fork, parent))
    assert fork_length < parent_length
    with page("fork.html") as tab:
        go_to(tab, fork_length - 1)
        for key, index in (("j", fork_length), ("End", parent_length - 1)):
            tab.keyboard.press(key)
            expect(tab.locator("#detail article")).to_contain_text(["This fork has no step", f"Step {index} "])
        expect(tab.locator("#steps [aria-current=true]")).to_contain_text("parent only")


def test_the_references_move_can_be_pasted_into_a_fork(moot, page):
    moot("run", write_study(SMALL_SHARING), "--set", "seeds=1", "--set", "players.agent_2=withholder")
    moot("report", "study.moot", "--episode", exported(moot)[0]["episode"], "--to", "report.html")
    with page("report.html") as tab:
        expect(tab.locator(".versus dt:has(em)")).to_have_text(["sends differs"] * 2)
        step = int(re.search(r"Step (\d+)", tab.locator("#detail h2").text_content())[1])
        tab.locator(".pastable").click()
        (move,) = shlex.split(f"'{tab.evaluate('getSelection().toString()')}'")
    assert json.loads(move)["messages"], "the move should have a part that does not differ"
    fork, _ = fork_page(moot, step, "--move", move)
    assert runs_in(Path("fork.html").read_text())[fork["episode"]]["steps"][step]["differing"] == []


def test_an_address_with_no_step_number_opens_the_blamed_step(moot, page):
    moot("report", log := write_log(), "--to", "report.html")
    (verdict,) = moot("blame", log, "--json").records
    with page("report.html") as tab:
        for written in ("abc", "", "1.5", "-1"):
            go_to(tab, 0)
            tab.evaluate("step => location.hash = `step=${step}`", written)
            expect_step(tab, verdict["step"])
