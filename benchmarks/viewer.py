"""How `moot view` does on a large folder: its list, a new run, and its cost when nothing changes.

python benchmarks/viewer.py [RUNS]

Each run is a file of its own, with 4 to 10 steps and one of 40 agents. The viewer indexes the first 1,000.
To save time the rest are copies of those, and their reviews are copied into its index. Needs Linux.
"""

import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from harness import verdict

from moot.blame.tally import Tally
from moot.files import stamp_of
from moot.report.index import Index, IndexedFile
from moot.report.listing import Totals, id_of

ORIGINALS = 1000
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


def copy_runs(logs, index_file, count):
    with closing(sqlite3.connect(index_file)) as connection:
        index = Index(connection, Totals(Tally()))
        ids = [id_of(str(logs / f"{number}.json")) for number in range(ORIGINALS)]
        originals = [(index.listed(id_), index.run(id_)) for id_ in ids]
        for number in range(ORIGINALS, count):
            (listed, run), path = originals[number % ORIGINALS], logs / f"{number}.json"
            path.write_bytes(run.file.read_bytes())
            review = replace(listed.review, verdict=replace(listed.review.verdict, source=str(path)))
            copy = replace(listed, id=id_of(str(path)), name=path.name, review=review)
            index.put_run(copy, replace(run, file=path, changed=path.stat().st_mtime))
            index.put_file(IndexedFile(path, stamp_of(path), runs={copy.id}))
        index.commit()


def get(address):
    with urllib.request.urlopen(address) as answer:
        return answer.read().decode()


def cost_of(moot, work, *arguments):
    """Seconds on the clock, and seconds of the viewer's CPU."""
    start, cpu = time.perf_counter(), cpu_of(moot)
    work(*arguments)
    return time.perf_counter() - start, cpu_of(moot) - cpu


def print_slowest(title, costs, target):
    seconds, cpu = map(max, zip(*costs, strict=True))
    print(f"{title}: {seconds:.2f} s, {cpu:.2f} s of CPU (target: {target} s; {verdict(seconds < target)})")


def wait_for_runs(address, count):
    while not re.search(f'id="tally"><a[^>]*>{count:,}<', get(address)):
        time.sleep(2)


def wait_for_summary(address):
    while "not counted here yet" in get(address):
        time.sleep(POLL)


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


def poll(address):
    for _ in range(int(IDLE_SECONDS / POLL)):
        get(f"{address}/stamp")
        time.sleep(POLL)


def main():
    count, chance = max(ORIGINALS, int(sys.argv[1])) if sys.argv[1:] else 100_000, random.Random(0)
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        (logs := root / "logs").mkdir()
        with viewer(root) as (moot, address):
            before = cpu_of(moot)
            for number in range(ORIGINALS):
                write_run(logs / f"{number}.json", chance)
            wait_for_runs(address, ORIGINALS)
            print(f"Indexing: {(cpu_of(moot) - before) / ORIGINALS * 1000:.0f} ms of CPU a run")
        (index_file,) = root.glob("cache/moot/indexes/" + "?" * 32)
        copy_runs(logs, index_file, count)
        with viewer(root) as (moot, address):
            first = cpu_of(moot)
            write_run(logs / "first.json", chance)
            while "first.json" not in get(f"{address}/list"):
                time.sleep(2)
            print(f"Restart with {count:,} runs: {first:.0f} s of CPU to serve, {cpu_of(moot):.0f} to catch up")
            wait_for_runs(address, count + 1)
            wait_for_summary(address)
            lists = [cost_of(moot, get, f"{address}/list?{query}") for query in QUERIES]
            print_slowest(f"The slowest of {len(lists)} lists", lists, TARGET_LIST)
            added = [cost_of(moot, add_run, logs / f"new-{number}.json", address, chance) for number in range(10)]
            print_slowest(f"The slowest of {len(added)} new runs", added, TARGET_NEW)
            print(f"The summary has them {cost_of(moot, wait_for_summary, address)[0]:.0f} s later")
            seconds, cpu = cost_of(moot, poll, address)
            idle = cpu / seconds
            print(f"Idle, with a page open: {idle:.1%} of a core (target: 2%; {verdict(idle < TARGET_IDLE)})")
            print(f"Memory: {moot.memory_info().rss / 1e6:.0f} MB. The index: {index_file.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
