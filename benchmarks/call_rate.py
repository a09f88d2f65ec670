"""Calls a second with many in flight, against a server that takes 1 s. Run: python benchmarks/call_rate.py"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import HERE, environment, install_inspect, verdict
from harness.script import write_script, write_study
from harness.server import serving, take_arrivals

LATENCY, SEEDS, STEPS = 1, 5, 200
SECONDS_TO_SETTLE, SECONDS_MEASURED, SECONDS_TO_START = 10, 15, 180
TARGET_SHARES = {100: 0.9, 1000: 0.312}
"""Of the ideal rate, by the calls in flight."""


def steady_rate(command: list[object], url: str, folder: Path) -> float:
    """By the server's own clock, in a window that opens well after the first call."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    take_arrivals(url)
    with subprocess.Popen(list(map(str, command)), env=environment(url, folder), cwd=folder, **options) as process:
        try:
            for _ in range(SECONDS_TO_START):
                time.sleep(1)
                if arrivals := take_arrivals(url):
                    break
            time.sleep(SECONDS_TO_SETTLE + SECONDS_MEASURED)
            arrivals += take_arrivals(url)
            assert process.poll() is None, f"{command} ended early"
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    time.sleep(2 * LATENCY)
    opens = arrivals[0] + SECONDS_TO_SETTLE
    return sum(opens <= moment < opens + SECONDS_MEASURED for moment in arrivals) / SECONDS_MEASURED


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        inspect, script = install_inspect(folder), write_script(folder, SEEDS)
        with serving(script, LATENCY) as url:
            for in_flight, wanted in TARGET_SHARES.items():
                study = write_study(folder, SEEDS, repeats=in_flight // SEEDS)
                moot = [sys.executable, "-m", "moot", "run", study, "--concurrency", in_flight, "--budget", 10**6]
                calls = [script, in_flight, STEPS, in_flight]
                commands = {
                    "bare aiohttp": [sys.executable, HERE / "clients.py", "bare_aiohttp", *calls],
                    "Inspect AI": [inspect, HERE / "clients.py", "inspect_episodes", *calls],
                    "Moot": [*moot, "--out", f"alone-{in_flight}.moot"],
                    "Moot, --cluster local": [*moot, "--out", f"cluster-{in_flight}.moot", "--cluster", "local"],
                }
                print(f"{in_flight:,} calls in flight, each of {LATENCY} s, on {os.cpu_count()} cores")
                for client, command in commands.items():
                    if command[0]:
                        rate = steady_rate(command, url, folder)
                        share = rate * LATENCY / in_flight
                        target = f" (target: {wanted:.0%}; {verdict(share >= wanted)})"
                        judged = target if client == "Moot" else ""
                        print(
                            f"  {client:<22} {rate:5.0f} calls a second, {share:4.0%} of the ideal{judged}", flush=True
                        )


if __name__ == "__main__":
    main()
