"""A folder's list, and the viewer's updates, in a real browser."""

import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.logs import write
from support.otlp import batch, post, reply_fields, serving, span
from support.pages import HOSTILE, write_log, write_run
from support.studies import MOOT, exported, write_study

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("cache")]


def write_runs(count=120):
    for n in range(count):
        write_run(f"logs/{n}.json", f"agent_{n % 12}" if n else HOSTILE, tries=1 + n % 3, passed=n % 4 == 3)


def names(tab):
    return tab.locator("#rows tr:visible td:first-child")


def top_of(element):
    return element.bounding_box()["y"]


def use_the_list(tab):
    tab.select_option("#sort", "name")
    expect(tab.locator("#chosen")).to_contain_text("1–50 of 120 runs")
    tab.locator("#pages").get_by_text("Next").click()
    expect(names(tab).first).to_have_text("50.json")
    tab.select_option("#filter-agent", "agent:agent_5")
    tab.select_option("#filter-outcome", "outcome:failed")
    tab.fill("#filter-name", "1")
    expect(names(tab)).to_have_text(["17.json", "41.json", "101.json", "113.json"])

    names(tab).first.get_by_role("link").click()
    expect(tab.locator("#run-title")).to_contain_text("17.json")
    tab.locator(".back").click()
    expect(names(tab)).to_have_count(4)
    tab.get_by_text("Show all").click()
    tab.select_option("#filter-agent", label=HOSTILE.replace("\x1b", "\\x1b") + " (1)")
    expect(names(tab)).to_have_text(["0.json"])

    count = tab.locator("tr[data-key=loop] td.n a").first
    expect(count).to_have_text("30")
    count.click()
    expect(names(tab)).to_have_count(30)
    expect(tab.locator("#filters")).to_be_in_viewport()
    tab.reload()
    expect(names(tab)).to_have_count(30)
    expect(tab.locator("#filter-pattern")).to_have_value("pattern:loop")
    assert tab.locator("img").count() == 0


def test_a_files_list_pages_sorts_and_filters(moot, page):
    write_runs()
    moot("report", "logs", "--to", "report.html")
    with page("report.html", viewport={"width": 390, "height": 700}) as tab:
        use_the_list(tab)
        assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_the_viewers_list_does_too_and_an_update_keeps_the_readers_place(page):
    write_runs()
    with serving("view", "logs") as (_, address), page(address) as tab:
        expect(tab.locator("#tally")).to_have_text("120")
        use_the_list(tab)

        tab.get_by_text("Show all").click()
        tab.locator("#pattern-loop summary").click()
        is_open = tab.locator("#pattern-loop").evaluate("fold => fold.open")
        tab.fill("#filter-name", ".js")
        expect(tab.locator("#chosen")).to_contain_text("of 120 runs")
        link = tab.get_by_role("link", name=names(tab).nth(25).text_content(), exact=True).last
        link.focus()
        before = top_of(link)
        assert tab.evaluate("scrollY") > 1000

        # Both the new rows and the notice of a broken file come above the reader.
        Path("logs/broken.json").write_text("[{")
        for n in range(3):
            write_run(f"logs/new-{n}.json", "newcomer", tries=3)
        expect(tab.locator("#tally")).to_have_text("123")
        expect(tab.locator("#unread")).to_contain_text("1 file")
        expect(names(tab).first).to_contain_text("new-")
        assert top_of(link) == pytest.approx(before, abs=2)
        expect(link).to_be_focused()
        expect(tab.locator("#filter-name")).to_have_value(".js")
        assert tab.locator("#pattern-loop").evaluate("fold => fold.open") == is_open


def test_an_open_run_keeps_its_place_through_growth_a_cut_and_a_restart(page):
    said = "```\n" + "".join(f"Line {n} of the ledger.\n" for n in range(400)) + "```"
    log = Path(write_log(said=said, length=200))
    with serving("view", log) as (viewer, address), page(address, failed_requests=True) as tab:
        tab.evaluate("location.hash = 'step=3'")
        expect(tab.locator("#detail h2")).to_contain_text("Step 3 ")
        tab.fill("#search", "e")
        tab.evaluate("""() => {
            const box = [...document.querySelectorAll("#detail *")].find((e) => e.scrollHeight > e.clientHeight + 999);
            box.scrollTop = 900;
            document.getElementById("steps").scrollTop = 2000;
            scrollTo(0, 120);
        }""")
        place = """() => [location.hash, document.activeElement.id, document.activeElement.value,
            [...document.querySelectorAll("#run *")].map((e) => e.scrollTop).filter(Boolean)]"""
        before, top = tab.evaluate(place), top_of(tab.locator("#detail"))
        assert before[1:] == ["search", "e", [2000, 900]]

        write_log(said=said, length=210)
        expect(tab.locator("#count")).to_contain_text("210 steps")
        assert tab.evaluate(place) == before
        assert top_of(tab.locator("#detail")) == pytest.approx(top, abs=2)

        viewer.send_signal(signal.SIGINT)
        assert viewer.wait(30) == 0
        expect(tab.locator("#age")).to_contain_text("The viewer does not answer")
        write_log(said=said, length=220)
        with serving("view", log, "--port", address.rpartition(":")[2]):
            expect(tab.locator("#count")).to_contain_text("220 steps", timeout=60_000)
            log.write_text('[{"role": ')
            expect(tab.locator("#age")).to_contain_text("once its log can be read")
            write_log(said=said, length=230)
            expect(tab.locator("#count")).to_contain_text("230 steps")
            expect(tab.locator("#age")).to_be_hidden()
            assert tab.evaluate(place) == before


def test_spans_that_are_collected_show_in_a_viewer_that_began_empty(page):
    with (
        serving("collect", "logs", "--port", 0) as (_, collector),
        serving("view", "logs") as (_, address),
        page(address) as tab,
    ):
        expect(tab.locator("#waiting")).to_be_visible()
        post(collector, batch(span(1, 2, reply_fields("clerk", "It is 7."))))
        expect(tab.locator("#chosen")).to_have_text("1 run")
        names(tab).get_by_role("link").click()
        expect(tab.locator("#steps a")).to_contain_text(["clerk"])
        post(collector, batch(span(1, 1, reply_fields("planner", "Count them."))))
        expect(tab.locator("#steps a")).to_contain_text(["planner", "clerk"])


def test_a_new_fork_and_a_store_made_anew_show_without_a_reload(moot, page):
    moot("run", write_study())
    id_ = exported(moot)[0]["episode"]
    with serving("view", "study.moot") as (_, address), page(address, failed_requests=True) as tab:
        tab.evaluate("id => location.hash = `run=${id}`", id_)
        expect(tab.locator("#run-title")).to_contain_text("seed 0")
        subprocess.run([*MOOT, "fork", "study.moot", "--episode", id_, "--step", "1", "--move", "{}"], check=True)
        expect(tab.locator("#forks a")).to_be_in_viewport()

        tab.locator(".back").click()
        Path("study.moot").unlink()
        expect(tab.locator("#waiting")).to_contain_text("does not exist")
        subprocess.run([*MOOT, "run", "study.toml", "--set", "seeds=3"], check=True)
        expect(tab.locator("#tally")).to_have_text("3", timeout=60_000)


def test_a_group_leads_to_its_runs_and_steps_in_a_file_and_in_the_viewer(moot, page):
    for n in range(20):
        write_run(f"logs/{n}.json", tries=3 if n < 8 else 1, passed=n >= 10)
    write("page_rules.py", "def long_run(trace):\n    return len(trace.steps) > 6\n")
    moot("report", "logs", "--to", "report.html")
    with serving("view", "logs", "--rule", "python:page_rules:long_run") as (_, served):
        for address in ("report.html", served):
            with page(address, viewport={"width": 390, "height": 900}) as tab:
                tab.locator("#groups .rate a").first.click()
                expect(names(tab)).to_have_count(8)
                tab.locator("#unexplained a").click()
                expect(names(tab)).to_have_count(2)
                expect(tab.locator("#chosen")).to_contain_text("✕ In no group")
                expect(tab.locator("tr[data-key=long_run]")).to_have_count(int(address == served))
                assert tab.evaluate("document.documentElement.scrollWidth") == 390
                tab.locator("#groups").get_by_text("0.json").click()
                expect(tab.locator("#detail h2")).to_contain_text("Step ")
