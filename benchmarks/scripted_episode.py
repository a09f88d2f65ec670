"""The time of a scripted episode, and of `moot --help`. Run: python benchmarks/scripted_episode.py"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import verdict

from moot.store import Database, Episodes
from moot.study.file import read_study
from moot.study.grid import make_plan
from moot.study.table import Table

EPISODES, STARTS = 40, 11
TARGET_EPISODE_MS, TARGET_HELP_SECONDS = 100, 0.3


def episode_ms(player: str, store: Path, first_seed: int) -> float:
    """On one core, storing included. Each seed is new, so the reference's scores for it must be played too."""
    seeds = list(range(first_seed, first_seed + EPISODES))
    sets = [f"seeds={seeds}", f"players.all={player}", "params.automate=none"]
    plan = make_plan(read_study("sharing", sets, [], lambda notice: None))
    (setup,) = plan.setups.values()
    with Database(store, "create") as database:
        episodes, table, times = Episodes(database), Table(setup), []
        episodes.begin_run(plan.model_dump_json(), {setup.id: setup.model_dump_json()}, plan.members())
        for row in episodes.to_play([setup.id]):
            started = time.perf_counter()
            episodes.finish(table.play_scripted(row))
            times.append(time.perf_counter() - started)
    return 1000 * median(times)


def help_seconds() -> float:
    times = []
    for _ in range(STARTS):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "moot", "--help"], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return median(times)


def main() -> None:
    with TemporaryDirectory() as folder:
        for number, player in enumerate(("reference", "trader")):
            ms = episode_ms(player, Path(folder, f"{player}.moot"), number * EPISODES)
            met = verdict(ms < TARGET_EPISODE_MS)
            print(f"A sharing episode of {player}: {ms:.0f} ms (target: {TARGET_EPISODE_MS} ms; {met})")
    seconds = help_seconds()
    print(f"moot --help: {seconds:.2f} s (target: {TARGET_HELP_SECONDS} s; {verdict(seconds < TARGET_HELP_SECONDS)})")


if __name__ == "__main__":
    main()
