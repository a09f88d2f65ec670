import socket
from pathlib import Path

from starlette.testclient import TestClient
from support.pages import runs_in, unpacked, write_log
from support.studies import exported, write_study

from moot.report import study
from moot.report.server import viewer


def test_the_viewer_serves_any_episode_follows_the_store_and_only_reads(moot, monkeypatch):
    monkeypatch.setattr(study, "_figures", lambda *_: {"conditions": [], "effects": [], "own": []})
    moot("run", write_study())
    client = TestClient(viewer(study.StudyReport(Path("study.moot"))), base_url="http://127.0.0.1")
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


def test_bad_input_is_refused_before_anything_is_served(moot):
    assert "does not exist" in moot("view", "study.moot", code=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in moot("view", write_log(), "--port", taken.getsockname()[1], code=2).err
