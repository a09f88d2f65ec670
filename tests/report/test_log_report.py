import json
from pathlib import Path

from support.pages import HOSTILE, KEY, runs_in, words_in, write_log, write_run

from moot.report import logs


def test_a_log_opens_on_the_step_that_blame_names_without_its_keys(moot):
    log = write_log(said=f"The total is 4,512 euros. {KEY} {HOSTILE}")
    moot("report", log, "--to", "out/report.html")
    page = Path("out/report.html").read_text()
    ((id_, run),) = runs_in(page).items()
    (verdict,) = moot("blame", log, "--json").records
    assert f'data-opens="{id_}"' in page
    assert [each["step"] for each in run["suspects"]] == [each["step"] for each in verdict["suspects"]]
    assert run["steps"][3]["text"].startswith("The total is 4,512 euros. [masked] </script>")
    assert KEY[3:15] not in page + json.dumps(run)


def test_a_folder_lists_its_runs_and_names_a_broken_file(moot, monkeypatch):
    write_log("logs/a.json", said=f"The total is 4,512 euros. {HOSTILE}")
    write_log("logs/b.json")
    Path("logs/broken.json").write_text('[{"role": ')
    assert "broken.json" in moot("report", "logs", "--to", "report.html", code=1).err
    page = Path("report.html").read_text()
    assert [run["title"] for run in runs_in(page).values()] == ["a.json", "b.json"]
    assert "1 file could not be read" in page
    assert "<img" not in page

    monkeypatch.setattr(logs, "MOST_BYTES", 1)
    moot("report", "logs", "--to", "report.html", code=1)
    listing = words_in(Path("report.html").read_text(), "episodes")
    assert "This file holds 1 of them" in listing
    assert "b.json" in listing


def test_a_broken_log_leaves_an_earlier_report_alone(moot):
    Path("broken.json").write_text('[{"role": ')
    Path("report.html").write_text("earlier")
    assert "broken.json" in moot("report", "broken.json", "--to", "report.html", code=2).err
    assert Path("report.html").read_text() == "earlier"


def test_every_agent_and_every_unreadable_file_can_be_reached(moot):
    for number in range(26):
        write_run(f"logs/{number}.json", f"agent_{number % 12}", tries=3)
        Path(f"logs/broken-{number}.json").write_text("[{")
    moot("report", "logs", "--to", "report.html", code=1)
    page = Path("report.html").read_text()
    assert words_in(page, "unread").count("broken-") == 26
    assert "24 more files" in page
    assert all(f'href="#in=agent%3Aagent_{number}"' in page for number in range(12))
