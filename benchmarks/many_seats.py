"""Blame and the report of one episode, at ten times the seats. Run: python benchmarks/many_seats.py"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import verdict

TARGET_TIMES, TARGET_MB = 20, 500
SIZES = {
    "community": ("residents = 25", "residents = 250"),
    "sharing": ("agents = 10, pieces = 100", "agents = 100, pieces = 1000"),
}
SLIPPING = 'seeds = 1\nplayers.all = "slipping"\nagents.slipping = { use = "reference", settings.slip = 0.15 }'
LOG_STEPS = 100_000


def measured(folder: Path, *arguments: str) -> tuple[float, float]:
    """The CPU seconds of a whole command, and its most megabytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-m", "moot", *arguments], cwd=folder, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{arguments} failed"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def seats(folder: Path, game: str) -> None:
    for number, params in enumerate(SIZES[game]):
        (folder / f"{game}{number}.toml").write_text(f'game = "{game}"\nparams = {{ {params} }}\n{SLIPPING}')
        measured(folder, "run", f"{game}{number}.toml")
    print(f"{game}, with 15% slips: {', then '.join(SIZES[game])}")
    for command, *options in (("blame",), ("report", "--to", "report.html")):
        (short, _), (long, megabytes) = (measured(folder, command, f"{game}{n}.moot", *options) for n in (0, 1))
        print(
            f"  {command:<7} {short:.1f} s, then {long:.1f} s: {long / short:.1f} times (target: {TARGET_TIMES}; "
            f"{verdict(long <= TARGET_TIMES * short)}); {megabytes:.0f} MB (target: {TARGET_MB}; "
            f"{verdict(megabytes < TARGET_MB)})",
            flush=True,
        )


def long_log(folder: Path) -> None:
    messages = [{"role": "assistant", "name": f"a{n % 5}", "content": f"I read file {n}."} for n in range(LOG_STEPS)]
    (folder / "long.json").write_text(json.dumps(messages))
    show, blame = (measured(folder, command, "long.json")[0] for command in ("show", "blame"))
    print(
        f"A log of {LOG_STEPS:,} steps: show {show:.1f} s, blame {blame:.1f} s (target: less; {verdict(show < blame)})"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        for each in SIZES:
            seats(Path(name), each)
        long_log(Path(name))
