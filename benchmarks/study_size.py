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

TARGET_TIMES, TARGET_MEMORY, TARGET_KB, TARGET_RESULTS_MB = 11, 1.25, 500, 250
SMALL = "params = { agents = 3, rounds = 3, pieces = 9 }"
STUDIES = {
    "scripted, at the published size": (100, ""),
    "scripted, 9 steps": (3000, SMALL),
    "a model, 9 steps": (100, f'{SMALL}\nplayers.all = "{MODEL}"'),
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
    """Play is measured apart from the results, which are worked out from a row for each episode."""
    with serving(None) as url:
        for number, (name, (episodes, settings)) in enumerate(STUDIES.items()):
            plays, readings = [], []
            for seeds in (episodes, 10 * episodes):
                (study := folder / f"{number}-{seeds}.toml").write_text(
                    f'game = "sharing"\nseeds = {seeds}\n{settings}'
                )
                plays.append(run([sys.executable, "-c", f"import moot; moot.run_study('{study.name}')"], url, folder))
                readings.append(run([sys.executable, "-m", "moot", "results", f"{study.stem}.moot"], url, folder))
            print(f"{name}: {episodes:,} episodes, then {10 * episodes:,}")
            for part, ((short, small), (long, large)) in (("play", plays), ("results", readings)):
                flat = judged(large / small, TARGET_MEMORY)
                under = f"target: {TARGET_RESULTS_MB} MB; {verdict(large < TARGET_RESULTS_MB)}"
                print(
                    f"  {part:<8} {short:.1f} s, then {long:.1f} s: {judged(long / short, TARGET_TIMES)}; "
                    f"{small:.0f} MB, then {large:.0f} MB: {flat if part == 'play' else under}",
                    flush=True,
                )


def judged(times: float, most: float) -> str:
    return f"{times:.2f} times (target: {most}; {verdict(times <= most)})"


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
