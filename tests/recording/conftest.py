import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support import desk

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
