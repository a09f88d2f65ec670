"""What the benchmarks of large studies share. Every server and client here stays on loopback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
MODEL = "openai-chat:bench"
INSPECT = ("inspect-ai==0.3.298", "openai==3.76.1")


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def environment(url: str, folder: Path) -> dict[str, str]:
    """No real key or proxy, and nothing written outside the folder."""
    kept = {name: value for name, value in os.environ.items() if not name.upper().endswith(("_API_KEY", "_PROXY"))}
    return kept | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "bench", "XDG_DATA_HOME": str(folder)}


def install_inspect(folder: Path) -> Path | None:
    """The Python of a throwaway environment with Inspect AI, or None, having said why."""
    uv = shutil.which("uv", path=os.pathsep.join([str(HERE.parents[1] / ".tools" / "bin"), os.environ["PATH"]]))
    if uv is None:
        print("Inspect AI is skipped: uv, which installs it, is not on the PATH.")
        return None
    python = folder / "inspect" / "bin" / "python"
    for command in (
        ["venv", "--python", sys.executable, folder / "inspect"],
        ["pip", "install", "--compile-bytecode", "--python", python, *INSPECT],
    ):
        done = subprocess.run([uv, "--quiet", *command], capture_output=True, text=True, timeout=900)
        if done.returncode:
            print(f"Inspect AI is skipped, as it could not be installed: {done.stderr.strip()}")
            return None
    return python
