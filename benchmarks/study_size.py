"""How time, memory and the store grow with a study. Run: python benchmarks/study_size.py"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from harness import MODEL, environment, verdict
from harness.script import write_script, write_study
from harness.server import serving

TARGET_TIMES, TARGET_MEMORY, TARGET_KB = 11, 1.25, 500
SMALL = ("params.agents=3", "params.rounds=3", "params.pieces=9")
STUDIES = {
    "scripted, published size": (100, ()),
    "scripted, 9 steps": (3000, SMALL),
    "a model, 9 steps": (100, (*SMALL, f"players.all={MODEL}")),
}


def run(command: list[object], url: str, folder: Path) -> tuple[float, float]:
    """Seconds, and the most megabytes that the command's own process held."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), env=environment(url, folder), cwd=folder, **quiet) as process:
        while process.poll() is None and time.perf_counter() - started < 900:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.poll() is None:
            process.kill()
    assert process.returncode == 0, f"{command} failed"
    return time.perf_counter() - started, peak / 1e6


def growth(folder: Path) -> None:
    with serving(None) as url:
        for number, (name, (episodes, settings)) in enumerate(STUDIES.items()):
            figures = []
            for seeds in (episodes, 10 * episodes):
                sets = [
                    part for each in (*settings, "params.automate=none", f"seeds={seeds}") for part in ("--set", each)
                ]
                command = [sys.executable, "-m", "moot", "run", "sharing", *sets, "--out", f"{number}-{seeds}.moot"]
                figures.append(run(command, url, folder))
            (short, small), (long, large) = figures
            print(
                f"{name}: {episodes:,} episodes in {short:.1f} s and {small:.0f} MB, "
                f"{10 * episodes:,} in {long:.1f} s and {large:.0f} MB\n"
                f"  {long / short:.1f} times as long (target: {TARGET_TIMES}; {verdict(long / short <= TARGET_TIMES)}), "
                f"{large / small:.2f} times the memory "
                f"(flat is taken as {TARGET_MEMORY}; {verdict(large / small <= TARGET_MEMORY)})",
                flush=True,
            )


def store_size(folder: Path) -> None:
    with serving(write_script(folder, seeds=1)) as url:
        run([sys.executable, "-m", "moot", "run", write_study(folder, seeds=1), "--out", "one.moot"], url, folder)
    size = sum(path.stat().st_size for path in folder.glob("one.moot*")) / 1000
    print(f"A store with a model's 200-step episode: {size:.0f} KB (target: {TARGET_KB}; {verdict(size < TARGET_KB)})")


def main() -> None:
    with TemporaryDirectory() as folder:
        store_size(Path(folder))
        growth(Path(folder))


if __name__ == "__main__":
    main()
