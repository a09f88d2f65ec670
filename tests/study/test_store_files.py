"""A store as people find it: copied, read-only, or left by a kill."""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support.studies import MODEL, play_sharing, write_study


@contextmanager
def as_a_user():
    """Root may write anywhere."""
    if os.getuid():
        yield
        return
    for path in (Path(), *Path().iterdir()):
        os.chown(path, 65534, -1)
    os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@pytest.fixture
def folder(monkeypatch):
    """One whose parents anyone may enter."""
    with tempfile.TemporaryDirectory() as made:
        monkeypatch.chdir(made)
        yield Path(made)
        Path(made).chmod(0o700)


@pytest.mark.parametrize("locked", [".", "study.moot"])
@pytest.mark.parametrize("beside", [(), ("-wal",), ("-wal", "-shm")])
def test_a_read_only_store_is_read_and_left_as_it_was(moot, folder, locked, beside):
    moot("run", write_study(), "--out", "live.moot")
    with closing(sqlite3.connect("live.moot", isolation_level=None)) as writer:
        if beside:
            writer.execute("DELETE FROM members WHERE place = 2")
        for suffix in ("", *beside):
            shutil.copy(f"live.moot{suffix}", f"study.moot{suffix}")
    expected, files = moot("results", "live.moot", "--json").records, set(folder.iterdir())
    moot("run", "study.toml", "--out", "live.moot", "--dry-run")  # Imports its modules while it may read them.
    Path(locked).chmod(0o555)
    with as_a_user():
        assert moot("results", "study.moot", "--json").records == expected
        moot("run", "study.toml", "--dry-run")
        assert "read-only" in moot("run", "study.toml", code=2).err
        assert set(folder.iterdir()) == files
        Path(locked).chmod(0o755)
        moot("run", "study.toml")


def test_a_read_only_shm_file_does_not_block_the_store(moot, folder):
    moot("run", write_study())
    for suffix in ("-wal", "-shm"):
        Path(f"study.moot{suffix}").touch(0o444)
    with as_a_user():
        moot("run", "study.toml", "--set", "seeds=3")


def test_a_copy_without_the_log_lacks_only_the_last_moments(moot, server, monkeypatch):
    def copy_late(received):
        if len(server.received) == 8:
            time.sleep(1.5)
        if len(server.received) == 9:
            shutil.copy("study.moot", "copy.moot")
        return play_sharing(received)

    server.respond = copy_late
    command = ("run", write_study(), "--set", f"players.all={MODEL}", "--set", "seeds=1")
    moot(*command)
    moot(*command, "--out", "copy.moot")
    assert len(server.received) <= 9 + 2


def test_a_store_that_was_all_in_its_missing_log_is_refused(moot):
    with closing(sqlite3.connect("old.moot", isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE calls (id)")
        shutil.copy("old.moot", "study.moot")
    for options in ((), ("--dry-run",)):
        assert "study.moot-wal, which is missing" in moot("run", write_study(), *options, code=2).err


@pytest.mark.parametrize("begun", ["", "PRAGMA auto_vacuum = FULL"])
def test_a_store_whose_making_was_cut_short_is_a_new_one(moot, begun):
    with closing(sqlite3.connect("study.moot")) as writer:
        writer.execute(begun)
    assert "2 of 2 episodes are to be played" in moot("run", write_study(), "--dry-run").out
    assert "holds no study yet" in moot("results", "study.moot", code=2).err
    moot("run", "study.toml")
