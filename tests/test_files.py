"""A file is replaced whole or not at all."""

import errno
import subprocess
from pathlib import Path

import pytest
from support.runs import write_runs
from support.studies import MOOT, write_study

from moot.files import replacing, write_file


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(failure):
    write_file(path := Path("new/rows.csv"), "old")
    with pytest.raises(type(failure)) as raised, replacing(path) as partial:
        partial.write_text("half")
        raise failure
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])
    assert getattr(raised.value, "filename", str(path)) == str(path)


def test_a_link_and_the_mode_are_kept():
    write_file(private := Path("private"), "old")
    private.chmod(0o600)
    Path("link").symlink_to(private)
    write_file(Path("link"), "new")
    assert (private.read_text(), private.stat().st_mode & 0o777, Path("link").is_symlink()) == ("new", 0o600, True)


def test_a_report_does_not_replace_its_input(moot):
    write_runs(".", 1)
    log = Path("0.json").rename("x.html").read_text()
    assert "is also the input" in moot("report", "x.html", "--to", Path("x.html").resolve(), code=2).err
    assert Path("x.html").read_text() == log


@pytest.mark.real
@pytest.mark.parametrize(("command", "name"), [("export", "x.parquet"), ("export", "x.csv"), ("report", "x.html")])
def test_on_a_full_disk_the_old_file_stands_and_is_named(moot, command, name):
    resource = pytest.importorskip("resource")
    moot("run", write_study(), "--set", "seeds=2000" if command == "export" else "seeds=2")
    Path(name).write_text("old")
    full = subprocess.run(
        [*MOOT, command, "study.moot", "--to", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (33_000, 33_000)),
        capture_output=True,
        text=True,
    )
    assert (full.stderr, Path(name).read_text()) == (f"Error: {name}: File too large.\n", "old")
