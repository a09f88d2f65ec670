import socket
from pathlib import Path

import pytest
from starlette.testclient import TestClient
from support.pages import runs_in, unpacked, words_in, write_log
from support.studies import MODEL, exported, play_sharing, write_study

from moot.report import study
from moot.report.server import viewer


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    monkeypatch.setattr(study, "_figures", lambda *_: {"conditions": [], "effects": [], "own": []})


def view_of_study():
    return TestClient(viewer(study.StudyReport(Path("study.moot"))), base_url="http://127.0.0.1")


def test_the_viewer_serves_any_episode_follows_the_store_and_only_reads(moot):
    moot("run", write_study())
    client = view_of_study()
    before = client.get("/stamp").text
    assert not runs_in(client.get("/").text)
    assert client.get("/stamp").text == before

    moot("run", "study.toml", "--set", "seeds=5")
    assert client.get("/stamp").text != before
    page = client.get("/").text
    for row in exported(moot):
        assert f"#run={row['episode']}" in page
        assert unpacked(client.get(f"/runs/{row['episode']}").content)["ledger"]["actual"] == row["score"]

    assert client.get("/runs/nothing").status_code == 404
    assert client.get("/study.moot").status_code == 404
    assert client.post("/").status_code == 405
    # The client calls the application in this process; the name is only a header.
    hosts = {"localhost:8000": 200, "other.test": 400, "127.0.0.1.other.test": 400}
    assert {host: client.get("/", headers={"Host": host}).status_code for host in hosts} == hosts


def test_a_store_that_is_deleted_and_made_anew_shows_its_new_results(moot, server):
    server.respond = play_sharing
    run = ("run", write_study(), "--set", "seeds=1", "--set", f"players.agent_2={MODEL}")
    moot(*run)
    client, (before,) = view_of_study(), exported(moot)
    ledger = words_in(client.get("/").text, "sharing-ledger")

    Path("study.moot").unlink()
    gone = client.get("/")
    assert (gone.status_code, "comes back by itself" in gone.text) == (404, True)

    server.respond = lambda received: play_sharing(received) | {"sends": []}
    moot(*run)
    (after,) = exported(moot)
    assert after["episode"] == before["episode"]
    anew = words_in(view_of_study().get("/").text, "sharing-ledger")
    assert words_in(client.get("/").text, "sharing-ledger") == anew != ledger


def test_a_page_is_of_one_moment_though_the_study_goes_on(moot, monkeypatch):
    moot("run", write_study())
    select = study.select_episodes

    def select_after_more_play(archive):
        moot("run", "study.toml", "--set", "seeds=4")
        return select(archive)

    monkeypatch.setattr(study, "select_episodes", select_after_more_play)
    page = study.StudyReport(Path("study.moot")).page(live="stamp")
    assert '<dd id="tally">2</dd>' in page
    assert "4 episodes" not in words_in(page, "episodes")


def test_an_episode_is_loaded_again_only_when_it_or_its_forks_change(moot):
    moot("run", write_study())
    client, ids = view_of_study(), [row["episode"] for row in exported(moot)]
    before = [client.get(f"/runs/{id_}").headers["Moot-Stamp"] for id_ in ids]
    moot("fork", "study.moot", "--episode", ids[0], "--step", 1, "--move", "{}")
    after = [client.get("/stamp", params={"run": id_}).text for id_ in ids]
    assert (after[0] != before[0], after[1]) == (True, before[1])


def test_bad_input_is_refused_before_anything_is_served(moot, cache):
    assert "does not exist" in moot("view", "study.moot", code=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in moot("view", write_log(), "--port", taken.getsockname()[1], code=2).err
