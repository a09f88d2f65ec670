"""The pages in a real browser. Every test also holds that the console is clean and that no request leaves."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.pages import HOSTILE, KEY, runs_in, write_log
from support.server import chat
from support.studies import MODEL, MOOT, SMALL_SHARING, exported, play_sharing, write_study

pytestmark = pytest.mark.real


def heading(tab):
    return tab.locator("#detail h2").first


def test_the_demo_ends_on_a_culprit_and_a_report_whose_charts_draw(moot, page):
    said = moot("demo", "--out", "out")
    assert "agent_3 is charged" in said.out
    assert "out/report.html" in said.out and "Proven: orders, step 6" in said.out
    assert re.search(r"Episode (\w+),", said.out)[1] in runs_in(Path("out/report.html").read_text())
    with page("out/proof.html") as tab:
        expect(tab.locator(".diff .added")).to_contain_text("as store credit")
        assert tab.locator(".timeline .passing").count() == 2
        assert ["store credit" in each for each in tab.locator("#detail .content").all_inner_texts()] == [False, True]
    with page("out/report.html", color_scheme="dark", viewport={"width": 390, "height": 800}) as tab:
        assert tab.locator("figure").count() == 7
        assert tab.locator("figure:has(.role-mark path)").count() == 7
        assert tab.locator("[data-name=conditions] .role-mark.mark-symbol").first.locator("path").count() == 90
        expect(tab.locator("figure text").first).to_have_css("fill", "rgb(228, 231, 235)")
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        with tab.expect_download() as saved:
            tab.locator(".save").first.click()
        assert saved.value.suggested_filename == "sharing-conditions.svg"
        assert "sharing: Tasks completed, by condition" in Path(saved.value.path()).read_text()
        scales = "all => all.map(each => each.clientWidth / each.getAttribute('width'))"
        assert min(tab.locator("figure svg:visible").evaluate_all(scales)) > 0.84

        tab.get_by_text("See the worst episode").click()
        expect(heading(tab)).to_contain_text("agent_3")
        expect(tab.locator("#steps [aria-current=true]")).to_contain_text("suspect 1")
        assert tab.locator(".timeline .worth").count() == 1
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        tab.go_back()
        expect(tab.locator("#findings")).to_be_visible()


def test_a_long_log_can_be_searched_filtered_walked_and_linked(moot, page):
    log = write_log(said=f"The total is 4,512 euros. {HOSTILE} {KEY}", length=5000)
    moot("report", log, "--to", "report.html")
    (verdict,) = moot("blame", log, "--json").records
    with page("report.html") as tab:
        expect(heading(tab)).to_contain_text(f"Step {verdict['step']} ")
        expect(tab.locator(".evidence")).to_contain_text(verdict["suspects"][0]["evidence"][:20])
        tab.keyboard.press("s")
        expect(heading(tab)).to_contain_text(f"Step {verdict['suspects'][1]['step']} ")

        tab.keyboard.press("/")
        tab.keyboard.type("ENTRY 499")
        expect(tab.locator("#count")).to_have_text("11 of 5000 steps")
        tab.keyboard.press("Enter")
        expect(tab.locator("#detail mark.found")).to_have_text("Entry 499")
        tab.select_option("#agent", "clerk")
        expect(tab.locator("#count")).to_have_text("5 of 5000 steps")
        tab.locator("#steps a").nth(1).click()
        tab.keyboard.press("j")
        expect(heading(tab)).to_contain_text("Step 4994 clerk")
        assert tab.url.endswith("&step=4994")
        tab.reload()
        expect(tab.locator("#steps [aria-current=true]")).to_contain_text("Entry 4994")
        expect(heading(tab)).to_contain_text("Step 4994 clerk")

        tab.fill("#search", "</script>")
        expect(tab.locator("#detail .prose")).to_contain_text(HOSTILE.replace("\x1b", "\\x1b") + " [masked]")
        assert tab.locator("img").count() == 0


def test_a_models_step_opens_in_full_and_its_fork_stands_beside_it(moot, page, server):
    server.respond = lambda got: chat(json.dumps(play_sharing(got) | {"note": HOSTILE}), reasoning_content="Hm.")
    named = f'{SMALL_SHARING}[conditions.{json.dumps(HOSTILE)}]\nplayers.all = "{MODEL}"'
    moot("run", write_study(named), "--set", "seeds=1")
    last_prompt = server.received[-1].body["messages"][1]["content"]
    moot("fork", "study.moot", "--episode", exported(moot)[0]["episode"], "--step", 1, "--move", '{"note": "Anew"}')
    moot("report", "study.moot", "--to", "report.html")
    with page("report.html") as tab:
        expect(tab.locator("[data-name=conditions]")).to_contain_text("<b>bold</b>")
        tab.locator("#episodes a").first.click()
        expect(heading(tab)).to_contain_text(MODEL)
        tab.keyboard.press("End")
        for title in ("Prompt", "View"):
            tab.locator("#detail summary", has_text=title).click()
        _, _, prompt, view = tab.locator("#detail details").all()
        assert prompt.locator("pre").last.text_content() == last_prompt
        expect(view).to_contain_text("directory")
        expect(tab.locator("#detail")).to_contain_text("Hm.")
        assert "\x1b" not in tab.locator("body").text_content()

        tab.locator("#forks a").click()
        expect(tab.locator("#detail h2")).to_contain_text(["This fork: Step 1", "Its parent: Step 1"])
        expect(tab.locator("#detail .versus")).to_contain_text(["Anew", "<b>bold</b>"])
        assert tab.locator(".timeline").count() == 2
        assert tab.locator("img").count() == 0


def test_the_viewer_follows_a_study_and_opens_its_new_episodes(moot, page):
    moot("run", write_study())
    with subprocess.Popen([*MOOT, "view", "study.moot"], stdout=subprocess.PIPE, text=True) as viewer:
        try:
            with page(re.search(r"http://127\.0\.0\.1:\d+/", viewer.stdout.readline())[0]) as tab:
                expect(tab.locator("#tally")).to_have_text("2")
                tab.locator("#every-1 summary").click()
                subprocess.run([*MOOT, "run", "study.toml", "--set", "seeds=7"], check=True, capture_output=True)
                expect(tab.locator("#tally")).to_have_text("7")
                tab.locator("#every-1 a").last.click()
                expect(tab.locator("#run-title")).to_contain_text("seed 6")
                tab.locator(".lanes svg").click(position={"x": 1100, "y": 9})
                expect(heading(tab)).to_contain_text("agent_1 reference · round 3")
        finally:
            viewer.send_signal(signal.SIGINT)
    assert viewer.returncode == 0
