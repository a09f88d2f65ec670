import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support import desk

import moot as api

CHECK = f"{shlex.quote(sys.executable)} -S shop.py"


@pytest.fixture
def shop(server, monkeypatch):
    """The refund desk in the working folder, and its faulty model."""
    for name in ("shop.py", "plain.py"):
        shutil.copy(Path(__file__).parent / "programs" / name, name)
    monkeypatch.setattr(sys, "path", list(sys.path))
    server.respond = desk.respond
    return server


@pytest.fixture
def record(shop, moot):
    """Records the desk in plain.moot, and gives the lines of `--json`."""

    def run(*flags, arguments=(), check=CHECK, reset="rm -rf data"):
        given = [*(["--check", check] if check else []), *(["--reset", reset] if reset else []), *flags]
        return moot("record", *given, "--json", "--", sys.executable, "-S", "plain.py", *arguments).records

    return run


@pytest.fixture
def recorded(server):
    """Records a few lines of Python in app.moot. They have what `asking.py` defines."""

    def run(code, **options):
        shutil.copy(Path(__file__).parent / "programs" / "asking.py", "asking.py")
        Path("app.py").write_text(f"from asking import *\n{code}")
        return api.record([sys.executable, "-S", "app.py"], **options)[0]

    return run
