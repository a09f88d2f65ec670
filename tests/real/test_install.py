"""Moot installed as a user would install it, and run far from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.real
ROOT = Path(__file__).parents[2]
UV = shutil.which("uv", path=ROOT / ".tools/bin") or shutil.which("uv")


def run(*command, code=0):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_runs_with_no_compiler_and_no_torch(source):
    run(UV, "venv", "--python", sys.executable, "clean")
    install = (UV, "pip", "install", "--python", "clean/bin/python")
    if source == "wheel":
        run(UV, "build", "--wheel", "--out-dir", "dist", ROOT)
        run(*install, "--only-binary", ":all:", *Path("dist").glob("*.whl"))
    else:
        run(*install, f"git+{ROOT.as_uri()}")
    moot = "clean/bin/moot"
    assert "agent_3 is charged" in run(moot, "demo")
    assert Path("moot-demo/report.html").exists()
    assert "sabotage" in run(moot, "run", "checkup", "--set", "seeds=1")
    assert "Blamed: buyer" in run(moot, "blame", shutil.copy(ROOT / "examples/logs/desks.json", "."))
    assert 'pip install ".[local]"' in run(moot, "run", "sharing", "--set", "players.all=local:any", code=2)
    assert 'pip install ".[cluster]"' in run(moot, "run", "sharing", "--cluster", "local", code=2)
