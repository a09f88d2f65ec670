"""How `moot view` does on a large folder: its list, a new run, and its cost when nothing changes.

python benchmarks/viewer.py [RUNS]

Each run is a file of its own, with 4 to 10 steps and one of 40 agents. Needs Linux.
"""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from harness import verdict

TARGET_LIST, TARGET_NEW, TARGET_IDLE = 1, 3, 0.02
POLL, IDLE_SECONDS = 0.7, 60  # the page asks this often
QUERIES = [
    *(
        f"sort={order}&page={page}"
        for order in ("newest", "oldest", "name", "longest", "blamed")
        for page in (1, 10**6)
    ),
    *("in=outcome:failed", "in=agent:agent_7&sort=longest", "in=pattern:loop&in=outcome:failed&page=200", "name=777"),
]


def write_run(path, chance):
    agent, messages = f"agent_{chance.randrange(40)}", [{"role": "user", "content": f"Refund order {path.stem}."}]
    for number in range(chance.randint(1, 4)):
        call = {"id": str(number), "function": {"name": "refund", "arguments": json.dumps({"order": path.stem})}}
        messages.append({"role": "assistant", "name": agent, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": "Error: no such order"})
    messages.append({"role": "assistant", "name": agent, "content": f"I have refunded {chance.randrange(9999)} euros."})
    path.write_text(json.dumps({"messages": messages, "passed": chance.random() < 0.5}))


def get(address):
    with urllib.request.urlopen(address) as answer:
        return answer.read().decode()


def seconds_for(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def wait_for(address, text, pause):
    while text not in get(address):
        time.sleep(pause)


@contextmanager
def viewer(root):
    command, cache = [sys.executable, "-m", "moot", "view", root / "logs"], {"XDG_CACHE_HOME": str(root / "cache")}
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | cache) as moot:
        try:
            yield moot, re.search(r"http://[\d.:]+", moot.stdout.readline())[0]
        finally:
            moot.send_signal(signal.SIGINT)


def cpu_of(process):
    return sum(process.cpu_times()[:4]) + sum(map(cpu_of, process.children()))


def add_run(path, address, chance):
    """Until the page, polled as its script does, has the run."""
    stamp = get(f"{address}/stamp")
    write_run(path, chance)
    time.sleep(POLL)
    while get(f"{address}/stamp") == stamp or path.name not in get(address):
        time.sleep(POLL)


def idle_share(moot, address):
    start, cpu = time.perf_counter(), cpu_of(moot)
    while time.perf_counter() - start < IDLE_SECONDS:
        get(f"{address}/stamp")
        time.sleep(POLL)
    return (cpu_of(moot) - cpu) / (time.perf_counter() - start)


def main():
    count, chance = int(sys.argv[1]) if sys.argv[1:] else 100_000, random.Random(0)
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        (logs := root / "logs").mkdir()
        for number in range(count):
            write_run(logs / f"{number}.json", chance)
        start = time.perf_counter()
        with viewer(root) as (moot, address):
            wait_for(address, f">{count:,}</a></dd>", 2)
            print(f"Indexing {count:,} runs: {time.perf_counter() - start:.0f} s, {cpu_of(moot):.0f} s of CPU")
        size = sum(file.stat().st_size for file in (root / "cache").rglob("*")) / 1e6
        start = time.perf_counter()
        with viewer(root) as (moot, address):
            first = time.perf_counter() - start
            add_run(logs / "first.json", address, chance)
            print(f"Restart: the page in {first:.0f} s, and changes after {time.perf_counter() - start:.0f} s")
            slowest = max(seconds_for(get, f"{address}/list?{query}") for query in QUERIES)
            print(f"The slowest list: {slowest:.2f} s (target: {TARGET_LIST}; {verdict(slowest < TARGET_LIST)})")
            new = max(seconds_for(add_run, logs / f"new-{n}.json", address, chance) for n in range(10))
            print(f"The slowest of 10 new runs: {new:.2f} s (target: {TARGET_NEW}; {verdict(new < TARGET_NEW)})")
            idle = idle_share(moot, address)
            print(f"Idle, with a page open: {idle:.1%} of a core (target: 2%; {verdict(idle < TARGET_IDLE)})")
            print(f"Memory: {moot.memory_info().rss / 1e6:.0f} MB. The index: {size:.0f} MB")


if __name__ == "__main__":
    main()
