"""The viewer of a folder, with its real watcher and index."""

import os
import random
import re
import shutil
import time
from contextlib import contextmanager
from html import unescape
from pathlib import Path
from threading import Event
from urllib.parse import parse_qs

import pytest
from starlette.testclient import TestClient
from support.logs import assistant, call, user, write
from support.pages import HOSTILE, KEY, names_in, unpacked, write_run

import moot as api
from moot.api import pages
from moot.blame.pipeline import Reviewer
from moot.report import following, index
from moot.runs.source import RunSource

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def view(monkeypatch):
    """Calls `moot.view`, and hands the function a client in place of serving a port."""

    def viewed(use, path="logs", **options):
        monkeypatch.setattr(pages, "serve", lambda app, *_: use(TestClient(app, base_url="http://127.0.0.1")))
        api.view(path, **options)

    Path("logs").mkdir()
    return viewed


@contextmanager
def calls_of(owner, name):
    calls, method = [], getattr(owner, name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, lambda self, first: calls.append(first) or method(self, first))
        yield calls


def until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def listed(client, query="sort=name"):
    return names_in(client.get(f"/list?{query}").text)


def total_of(client, query):
    return int(re.search(r'data-total="(\d+)"', client.get(f"/list?{query}").text)[1])


def test_a_folder_is_followed_from_empty_through_a_cut_log_and_back_to_empty(view):
    def use(client):
        assert "Waiting for logs" in client.get("/").text
        whole = write_run("whole.json").read_text()
        Path("logs/a.json").write_text(whole[:60])
        until(lambda: "1 file could not be read" in client.get("/").text)
        Path("logs/a.json").write_text(whole)
        until(lambda: listed(client) == ["a.json"])
        until(lambda: 'id="unread"' not in client.get("/").text)
        id_ = re.search(r"#run=(\w+)", client.get("/list").text)[1]
        assert len(unpacked(client.get(f"/runs/{id_}").content)["steps"]) == 4

        shutil.rmtree("logs")
        until(lambda: "Waiting for logs" in client.get("/").text)
        assert client.get(f"/runs/{id_}").status_code == 404
        write_run("logs/deep/b.json")
        until(lambda: listed(client) == ["deep/b.json"])

    view(use)


def test_a_lone_half_written_log_is_waited_for(view):
    whole = write_run("run.json").read_text()
    Path("run.json").write_text(whole[:60])

    def use(client):
        assert "1 file could not be read" in client.get("/").text
        Path("run.json").write_text(whole)
        until(lambda: re.search(r'data-opens="\w+"', client.get("/").text))

    view(use, "run.json")


def test_only_what_changed_is_read_and_ranked_also_after_a_restart(view, cache):
    for number in range(5):
        write_run(f"logs/{number}.json")
    view(lambda client: until(lambda: len(listed(client)) == 5))
    write_run("logs/1.json", "porter")
    Path("logs/2.json").unlink()
    os.utime("logs/3.json")

    def use(client):
        until(lambda: listed(client, "in=agent:porter") == ["1.json"])
        write_run("new.json").rename("logs/new.json")
        until(lambda: listed(client) == ["0.json", "1.json", "3.json", "4.json", "new.json"])

    with calls_of(RunSource, "read") as read, calls_of(Reviewer, "review") as ranked:
        view(use)
    assert sorted(file.name for file in read) == ["1.json", "3.json", "new.json"]
    assert [run.file.name for run in ranked] == ["1.json", "new.json"]

    (kept,) = (cache / "moot/indexes").glob("?" * 32)
    kept.write_text("damaged" * 1000)
    view(lambda client: until(lambda: len(listed(client)) == 5))


def test_an_index_serves_only_the_options_that_made_it(view):
    write_run("logs/a.json", passed=None)
    for outcome in ("failed", "passed"):
        Path("outcomes.csv").write_text(f"run,outcome\na.json,{outcome}\n")
        view(lambda client, o=outcome: until(lambda: listed(client, f"in=outcome:{o}")), outcomes="outcomes.csv")


def test_after_any_changes_the_counts_are_those_of_a_fresh_report(view):
    chance = random.Random(0)

    def counts(page):
        tables = re.findall(r"<table.*?</table>", re.search('<section id="summary".*?</section>', page, re.S)[0], re.S)
        return tables, re.findall(r"<option value=\"\w+:.*", page), re.findall(r'<details id="pattern-\w+', page)

    def use(client):
        for turn in range(3):
            for _ in range(15):
                path = Path("logs", chance.choice("ab"), f"{chance.randrange(6)}.json")
                write_run(path, chance.choice("xyz"), tries=chance.randint(1, 4), passed=chance.random() < 0.3)
                if chance.random() < 0.2:
                    path.unlink()
            Path("logs/a").rename(f"logs/moved-{turn}")
            api.write_report("logs", "fresh.html")
            fresh = Path("fresh.html").read_text()
            until(lambda fresh=fresh: listed(client) == names_in(fresh))
            until(lambda fresh=fresh: counts(client.get("/").text) == counts(fresh))

    view(use)


def test_a_subagents_file_changes_the_run_that_launched_it(view):
    def line(kind, content, **more):
        return {
            "type": kind,
            "uuid": str(content),
            "sessionId": "s",
            "message": {"role": kind, "content": content},
        } | more

    launch = {"type": "tool_use", "id": "t1", "name": "Agent", "input": {"subagent_type": "scout", "prompt": "Look."}}
    result = line(
        "user", [{"type": "tool_result", "tool_use_id": "t1", "content": "Two."}], toolUseResult={"agentId": "a1"}
    )
    write(Path("logs/s.jsonl"), [line("user", "Count."), line("assistant", [launch]), result])

    def use(client):
        until(lambda: listed(client) == ["s.jsonl"])
        assert not listed(client, "in=agent:scout")
        write(Path("logs/s/subagents/agent-a1.jsonl"), [line("assistant", "I see two.", agentId="a1")])
        until(lambda: listed(client, "in=agent:scout") == listed(client) == ["s.jsonl"])
        shutil.rmtree("logs/s")
        until(lambda: not listed(client, "in=agent:scout"))

    view(use)


def test_a_trajectory_is_a_run_of_its_own_only_while_no_other_refers_to_it(view):
    def trajectory(agent, **more):
        steps = [{"step_id": 1, "source": "agent", "message": "Done."}]
        return {"schema_version": "ATIF-v1.7", "agent": {"name": agent}, "steps": steps} | more

    def use(client):
        write(Path("logs/run/rest/b.json"), trajectory("scout"))
        until(lambda: listed(client) == ["run/rest/b.json"])
        write(Path("logs/run/a.json"), trajectory("lead", continued_trajectory_ref="rest/b.json"))
        until(lambda: listed(client) == ["run/a.json"])
        write(Path("logs/run/rest/b.json"), trajectory("porter"))
        until(lambda: listed(client, "in=agent:porter") == listed(client) == ["run/a.json"])
        Path("logs/run/a.json").unlink()
        until(lambda: listed(client) == ["run/rest/b.json"])

    view(use)


def test_the_list_pages_sorts_and_filters_and_every_count_leads_to_its_runs(view, monkeypatch, cache):
    monkeypatch.setattr(index, "PAGE", 4)
    odd = f"{HOSTILE} & 100%"
    for n in range(10):
        log = write_run(f"logs/{n + 5}.json", ("clerk", odd)[n % 2], tries=n % 5 + 1, passed=n > 6)
        os.utime(log, (n + 1, n + 1))
    Path("logs/broken.json").write_text(f'{{"{KEY}": 1}}')

    def use(client):
        def numbers(query):
            return [int(Path(name).stem) for name in listed(client, query)]

        until(lambda: total_of(client, "") == 10)
        assert numbers("") == numbers("sort=none&page=x") == [14, 13, 12, 11]
        assert numbers("sort=name&page=2") == [9, 10, 11, 12]
        assert numbers("sort=oldest&page=99") == [13, 14]
        assert numbers("sort=longest") == [9, 14, 8, 13]
        assert numbers("in=agent:clerk&in=pattern:loop&in=outcome:failed") == [9, 7]
        assert numbers("name=4.JSON") == [14]
        assert numbers("name=%25") == numbers("in=agent:nobody") == []

        page = client.get("/").text
        counts = re.findall(r'<a href="#(in=[^"]*)"[^>]*>(\d+)</a>', page)
        assert len(counts) >= 5
        assert [total_of(client, unescape(query)) for query, _ in counts] == [int(count) for _, count in counts]
        assert "<img" not in page

    view(use)
    assert not any(KEY.encode() in file.read_bytes() for file in cache.rglob("*") if file.is_file())


def test_a_large_folder_shows_a_new_run_while_its_summary_is_being_made(view, monkeypatch):
    may_sum, summary_of = Event(), following.summary_of

    def use(client):
        until(lambda: "1 run: " in client.get("/").text)
        monkeypatch.setattr(following, "_MOST_RUNS_SUMMED_AT_ONCE", 0)
        monkeypatch.setattr(following, "summary_of", lambda tally: may_sum.wait(30) and summary_of(tally))
        write_run("logs/b.json")
        until(lambda: "b.json" in client.get("/").text)
        assert re.search("1 run: .*not counted here yet", client.get("/").text)
        may_sum.set()
        until(lambda: "2 runs: " in (page := client.get("/").text) and "not counted" not in page)

    write_run("logs/a.json")
    view(use)


def test_groups_lead_to_their_runs_and_follow_the_folder(view):
    def order(n, speed):
        messages = [user(f"Send parcel {n}."), assistant("", name="clerk", tool_calls=[call("1", "ship", speed=speed)])]
        write(f"logs/{n}.json", {"messages": messages, "passed": speed == "ground"})

    def group_in(page):
        found = re.search(r'id="groups".*?href="#(in=group[^"]*)".*?href="#run=\w+&amp;step=1"', page, re.S)
        return found and unescape(found[1])

    def use(client):
        until(lambda: group_in(client.get("/").text))
        page = client.get("/").text
        assert "<img" not in page and "ship.speed = &lt;img" in page
        assert listed(client, f"{group_in(page)}&sort=name") == [f"{n}.json" for n in range(6)]
        order(20, "<img>")
        until(lambda: total_of(client, group_in(page)) == 7)
        for n in range(6):
            Path(f"logs/{n}.json").unlink()
        until(lambda: "No group" in client.get("/").text)

    for n in range(16):
        order(n, "<img>" if n < 6 else "ground")
    api.write_report("logs", "report.html")
    page = Path("report.html").read_text()
    name = parse_qs(group_in(page))["in"][0]
    assert sum(name in sets for sets in re.findall(r'data-sets="([^"]*)"', page)) == 6
    view(use)
