"""The CPU of a model call in Moot, beside Inspect AI and bare aiohttp. Run: python benchmarks/call_cpu.py"""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import HERE, environment, install_inspect, verdict
from harness.script import write_script, write_study
from harness.server import serving, take_arrivals

RUNS, EPISODES, STEPS = 5, 5, 200
TARGET_SHARE = 0.3
CLIENTS = {
    "bare_aiohttp": "bare aiohttp",
    "library": "Pydantic AI alone",
    "moot": "Moot, with game, prompt, budget and store",
    "inspect_calls": "Inspect AI, a sample a call",
    "inspect_episodes": "Inspect AI, a sample an episode",
}


def measure(folder: Path) -> dict[str, list[float]]:
    """Each client's milliseconds a call, in runs that take turns."""
    inspect, script = install_inspect(folder), write_script(folder, EPISODES)
    write_study(folder, EPISODES)
    pythons = {name: inspect if name.startswith("inspect") else sys.executable for name in CLIENTS}
    times: dict[str, list[float]] = {name: [] for name in CLIENTS if pythons[name]}
    with serving(script) as url:
        for _ in range(RUNS):
            for name in times:
                command = [pythons[name], HERE / "clients.py", name, script, str(EPISODES), str(STEPS)]
                printed = subprocess.check_output(command, env=environment(url, folder), cwd=folder, timeout=900)
                assert len(take_arrivals(url)) == (1 + EPISODES) * STEPS, f"{name} made other calls"
                times[name].append(1000 * float(printed.split()[-1]))
    return times


def main() -> None:
    with TemporaryDirectory() as folder:
        times = measure(Path(folder))
    print(f"CPU of a call: the median of {RUNS} interleaved runs of {EPISODES * STEPS:,} calls, and their range")
    for name, runs in times.items():
        print(f"  {CLIENTS[name]:<42} {median(runs):6.2f} ms  ({min(runs):.2f} to {max(runs):.2f})")
    own = median(moot - alone for moot, alone in zip(times["moot"], times["library"], strict=True))
    print(f"Moot's own share, above the library: {own:.2f} ms")
    for name in (name for name in times if name.startswith("inspect")):
        share = median(moot / other for moot, other in zip(times["moot"], times[name], strict=True))
        print(
            f"Moot takes {share:.0%} of {CLIENTS[name]} (target: {TARGET_SHARE:.0%}; {verdict(share <= TARGET_SHARE)})"
        )


if __name__ == "__main__":
    main()
