import os
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from support.server import HANG, error
from support.studies import MODEL, MOOT, SMALL_SHARING, exported, play_sharing, write_study

from moot.store import Database, database
from moot.store.migrations import MIGRATIONS

WITH_MODEL = ("--set", f"players.all={MODEL}", "--set", "players.agent_3=idler")


@pytest.mark.real
def test_after_kills_the_same_command_repeats_only_the_calls_in_flight(moot, server):
    study = write_study()
    server.respond = play_sharing
    moot("run", study, *WITH_MODEL, "--out", "unbroken.moot")
    needed = len(server.received)
    server.received.clear()

    for hash_seed in ("1", "2"):
        reached, before = threading.Event(), len(server.received)

        def until_the_kill(received, reached=reached, before=before):
            if len(server.received) - before < 4:
                return play_sharing(received)
            reached.set()
            return HANG

        server.respond = until_the_kill
        command = [*MOOT, "run", study, *WITH_MODEL, "--concurrency", "1"]
        with subprocess.Popen(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}) as process:
            assert reached.wait(120)
            assert "in use by another run" in moot("run", study, code=2).err
            assert "still going on" in " ".join(moot("results", "study.moot", code=1).out.split())
            process.kill()
        assert "again to resume" in " ".join(moot("results", "study.moot", code=1).out.split())

    server.respond = play_sharing
    moot("run", study, *WITH_MODEL, "--concurrency", 7)
    assert len(server.received) == needed + 2
    assert exported(moot) == exported(moot, "unbroken.moot")


def test_a_reply_that_awaits_its_repair_is_not_bought_again(moot, server):
    server.queue.extend(["nonsense", error(401, "No")])
    command = ("run", write_study(), *WITH_MODEL, "--set", "seeds=1")
    moot(*command, code=1)
    moot(*command)
    assert server.received[2].body["messages"][2]["content"] == "nonsense"


def test_more_seeds_run_only_what_is_new_and_changes_never_mix(moot, server):
    study = write_study()
    moot("run", study, *WITH_MODEL)
    moot("run", study, *WITH_MODEL)
    assert len(server.received) == 12
    moot("run", study, *WITH_MODEL, "--set", "seeds=3")
    assert len(server.received) == 18
    assert "3 superseded episodes" in moot("run", study, *WITH_MODEL, "--set", "params.protocol=true").out
    assert len(exported(moot)) == 2
    moot("run", study, *WITH_MODEL)
    assert len(server.received) == 30


def test_repeats_never_share_a_reply(moot, server):
    moot("run", write_study(), *WITH_MODEL, "--set", "seeds=1", "--set", "repeats=3")
    assert len(server.received) == 18
    assert moot("results", "study.moot", "--json").records[0]["n"] == 1


@pytest.mark.parametrize("content", [b"x", b"my notes\n" * 500, None], ids=["byte", "text", "another-database"])
def test_a_file_that_is_no_store_is_left_alone(moot, content):
    path = Path("other.moot")
    if content:
        path.write_bytes(content)
    else:
        with closing(sqlite3.connect(path)) as other:
            other.execute("CREATE TABLE theirs (x)")
    before = path.read_bytes()
    for command in (("run", write_study(), "--out", path), ("results", path)):
        assert "not a Moot store" in moot(*command, code=2).err
    assert path.read_bytes() == before


def test_an_older_store_is_migrated_whole_and_a_newer_one_refused(moot, monkeypatch):
    moot("run", write_study())
    before = exported(moot)
    with monkeypatch.context() as later:
        later.setattr(database, "MIGRATIONS", (*MIGRATIONS, "ALTER TABLE episodes ADD COLUMN later TEXT"))
        assert exported(moot) == before
        with Database(Path("study.moot")) as opened:
            assert opened.one("SELECT count(*) FROM episodes WHERE later IS NULL") == (2,)
    assert "newer version of Moot" in moot("run", "study.toml", code=2).err


def test_a_failed_migration_changes_nothing(moot, monkeypatch):
    moot("run", write_study())
    with monkeypatch.context() as later:
        later.setattr(database, "MIGRATIONS", (*MIGRATIONS, "DELETE FROM members; SELECT nonsense FROM nowhere"))
        moot("results", "study.moot", code=2)
    assert len(exported(moot)) == 2


def test_every_export_format_holds_the_same_rows_and_no_formula(moot):
    moot("run", write_study(SMALL_SHARING + '[conditions."=1+1"]\n[vary]\nparams.bonus = [0, 5]'))
    for name in ("rows.csv", "rows.parquet"):
        moot("export", "study.moot", "--to", name)
    rows, sheet = exported(moot), pl.read_csv("rows.csv")
    assert pl.read_parquet("rows.parquet").to_dicts() == rows
    assert sheet["score"].to_list() == [row["score"] for row in rows]
    assert (rows[0]["condition"], sheet["condition"][0], rows[1]["params.bonus"]) == ("=1+1", "'=1+1", 5)
    assert ".parquet" in moot("export", "study.moot", "--to", "rows.xlsx", code=2).err


def test_show_prints_a_models_words_as_text(moot, server):
    server.respond = lambda received: '\x1b[2J[bold]hi</think>{"note": "n"}'
    moot("run", write_study(), *WITH_MODEL)
    episode = exported(moot)[0]["episode"]
    assert episode in moot("show", "study.moot").out
    shown = moot("show", "study.moot", "--episode", episode[:6]).out
    assert "\\x1b[2J[bold]hi" in shown
    assert "\x1b" not in shown
    (run,) = moot("show", "study.moot", "--episode", episode, "--json").records
    assert [step["index"] for step in run["steps"]] == list(range(9))
