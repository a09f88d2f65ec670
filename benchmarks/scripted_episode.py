"""The time of a scripted episode, and of `moot --help`. Run: python benchmarks/scripted_episode.py"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import verdict

from moot import run_study

EPISODES, STARTS = 100, 11
TARGET_EPISODE_MS, TARGET_HELP_SECONDS = 100, 0.3


def episode_ms(player: str, store: Path, first_seed: int) -> float:
    """On one core, storing included. Each seed is new, so the reference's scores for it must be played too."""
    sets = {"seeds": list(range(first_seed, first_seed + EPISODES)), "players.all": player}
    (study := store.with_suffix(".toml")).write_text('game = "sharing"')
    started = time.perf_counter()
    run_study(study, out=store, set=sets)
    return 1000 * (time.perf_counter() - started) / EPISODES


def help_seconds() -> float:
    times = []
    for _ in range(STARTS):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "moot", "--help"], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return median(times)


def main() -> None:
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    with TemporaryDirectory() as folder:
        for number, player in enumerate(("reference", "trader")):
            ms = episode_ms(player, Path(folder, f"{player}.moot"), number * EPISODES)
            met = verdict(ms < TARGET_EPISODE_MS)
            print(f"A sharing episode of {player}: {ms:.0f} ms (target: {TARGET_EPISODE_MS} ms; {met})")
    seconds = help_seconds()
    print(f"moot --help: {seconds:.2f} s (target: {TARGET_HELP_SECONDS} s; {verdict(seconds < TARGET_HELP_SECONDS)})")


if __name__ == "__main__":
    main()
