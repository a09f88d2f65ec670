"""The time and memory that `moot blame FOLDER` takes for many logs, patterns and summary included.

python benchmarks/many_logs.py [COUNT] [FOLDER]...

The logs are generated ones of 30 steps, or else copies of the .json logs in the folders. Needs Linux or macOS.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ranker import generated

TARGET_LOGS, TARGET_SECONDS, CORES = 10_000, 120, 2
TARGET_GROWTH = 1.25


def message(step):
    if step.kind == "tool_call":
        call = {"id": str(step.index), "function": {"name": step.tool, "arguments": json.dumps({"text": step.text})}}
        return {"role": "assistant", "name": step.agent, "tool_calls": [call]}
    if step.kind == "tool_result":
        return {"role": "tool", "tool_call_id": str(step.index - 1), "content": "Error: " * step.error + step.text}
    return {"role": "user" if step.kind == "user" else "assistant", "name": step.agent, "content": step.text}


def samples(folder):
    """They all failed, which is the most work."""
    for seed in range(200):
        path = folder / f"{seed}.json"
        path.write_text(json.dumps({"messages": list(map(message, generated(30, seed).steps)), "passed": False}))
        yield path


def blame(folder, logs, count):
    """Seconds on the clock, seconds of CPU in all processes, and the megabytes of the largest."""
    folder.mkdir()
    for number, log in enumerate(islice(cycle(logs), count)):
        shutil.copyfile(log, folder / f"{number}.json")
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "moot", "blame", folder], stdout=subprocess.PIPE, text=True) as moot:
        blamed = sum(line.startswith(str(folder)) for line in moot.stdout)
        _, status, usage = os.wait4(moot.pid, 0)
    if status or blamed != count:
        sys.exit(f"Only {blamed} of {count} logs were blamed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else TARGET_LOGS
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        logs = [log for folder in sys.argv[2:] for log in sorted(Path(folder).rglob("*.json"))] or list(samples(root))
        print(f"A log has {sum(log.stat().st_size for log in logs) / len(logs) / 1000:.0f} kB on average.")
        *_, few = blame(root / "few", logs, count // 10)
        seconds, cpu, many = blame(root / "many", logs, count)
    allowed = TARGET_SECONDS * count / TARGET_LOGS
    print(f"{count:,} logs: {seconds:.0f} s (target: under {allowed:.0f} on {CORES} cores), {cpu:.0f} s of CPU")
    print(f"Memory: {many:.0f} MB, {many / few:.2f} times that for a tenth of them (target: under {TARGET_GROWTH})")


if __name__ == "__main__":
    main()
