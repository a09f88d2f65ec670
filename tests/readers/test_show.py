import subprocess
import sys
from pathlib import Path

import pytest
from support.logs import FIXTURES, assistant, user, write

from moot.readers import log_files

CHAT = [user("Hi"), assistant("Hello \x1b[2J[bold]", name="clerk")]


def test_a_folder_gives_its_logs_in_natural_order_and_nothing_else():
    logs = [write(f"logs/{name}", CHAT) for name in ("2.json", "10.json", "more/1.JSON")]
    logs += [write("logs/talk.csv", "agent,text\na,b\n"), write("logs/z.txt", (FIXTURES / "crewai.txt").read_text())]
    others = {"LICENSE": "MIT", "README.md": "[a](b)", "notes.txt": "Hm.", ".hidden.json": "[]", "study.moot": ""}
    for name, content in (others | {"labels.csv": "log,agent,step\n", "outcomes.tsv": "log\tpassed\n"}).items():
        write(f"logs/{name}", content)
    Path("logs/more/loop").symlink_to("..")
    assert list(log_files(["logs"])) == logs


def test_a_broken_file_is_named_and_the_rest_are_shown(moot):
    write("logs/1.json", "[{")
    write("logs/2.json", CHAT)
    result = moot("show", "logs", "--json", code=1)
    assert [record["source"] for record in result.records] == ["logs/2.json"]
    assert "logs/1.json, line 1" in result.err
    assert "logs/1.json" in moot("show", "logs/1.json", code=2).err


def test_nothing_to_show_is_bad_input(moot):
    Path("empty").mkdir()
    assert "holds no logs" in moot("show", "empty", code=2).err
    assert "lost.json: No such file" in moot("show", "lost.json", code=2).err


def test_a_logs_text_cannot_act_on_the_terminal(moot):
    assert r"Hello \x1b[2J[bold]" in moot("show", write("log.json", CHAT)).out


def test_one_run_and_one_step_can_be_picked(moot):
    write("log.jsonl", [{"id": name, "messages": CHAT} for name in ("a", "ab")])
    (record,) = moot("show", "log.jsonl", "--episode", "a", "--step", 1, "--json").records
    assert (record["source"], [step["agent"] for step in record["steps"]]) == ("log.jsonl#a", ["clerk"])
    assert "no run 'c'" in moot("show", "log.jsonl", "--episode", "c", code=2).err


def test_what_show_prints_as_json_reads_back(moot):
    path = FIXTURES / "autogen-result.json"
    (record,) = moot("show", path, "--json").records
    assert moot("show", write("again.json", record), "--json").records[0]["steps"] == record["steps"]


@pytest.mark.real
@pytest.mark.parametrize("name", ["inspect.eval", "langsmith.jsonl"])
def test_standard_input(name):
    command = [sys.executable, "-m", "moot", "show", "-"]
    shown = subprocess.run(command, input=(FIXTURES / name).read_bytes(), capture_output=True, check=True)
    assert b"3 widgets cost 30 EUR." in shown.stdout


def test_text_that_the_terminal_cannot_encode_is_spelled_out(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "moot", "show", write("log.json", [user("Café")])]
    assert rb"Caf\xe9" in subprocess.run(command, capture_output=True, check=True).stdout


def test_reading_imports_nothing_heavy():
    code = "import sys, moot.readers; sys.exit(bool({'numpy', 'polars', 'scipy', 'pydantic_ai'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
