"""What groups add to the time of blaming a folder, and the memory that grouping ten times as many runs takes.

python benchmarks/groups.py [COUNT]

The logs are a scripted team's, and half of them failed. Time is CPU time in one process. For memory, each review is
copied ten times, which also makes every id a shared feature and so the search its largest. Needs Linux.
"""

import json
import os
import pickle
import resource
import sys
import time
from collections import Counter
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.teams import travel_hub
from support.teams.script import runs_of

import moot
from moot.blame import pipeline, summary
from moot.blame.groups.table import PackedFeatures
from moot.blame.tally import Tally

COPIES = 10
spent = Counter()


def time_calls(owner, name):
    function = getattr(owner, name)

    def timed(*arguments):
        start = time.process_time()
        result = function(*arguments)
        spent[name] += time.process_time() - start
        return result

    setattr(owner, name, timed)


def main():
    logs = int(sys.argv[1]) if sys.argv[1:] else 10_000
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    for owner, name in (pipeline, "features_of"), (PackedFeatures, "of"), (summary, "grouping_of"):
        time_calls(owner, name)
    with TemporaryDirectory() as folder:
        for number, script in enumerate(islice(runs_of(travel_hub, count()), logs)):
            Path(folder, f"{number}.json").write_text(
                json.dumps({"messages": script.messages, "passed": not script.fault})
            )
        start = time.process_time()
        blamed = moot.blame_logs(folder)
        groups = blamed.summary()["groups"]
        rest = time.process_time() - start - spent.total()
    print(f"{logs:,} logs, {len(groups)} groups: {rest:.1f} s to blame, {spent.total():.1f} s more to group")
    print(f"Groups add {spent.total() / rest:.0%} (target: 25%), of which the search is {spent['grouping_of']:.1f} s")
    tally = Tally()
    for review in blamed.reviews * COPIES:
        copy = pickle.loads(pickle.dumps(review))
        tally.add(replace(copy, verdict=replace(copy.verdict, source=f"{copy.source}#{tally.runs.total()}")))
    spent.clear()
    summary.summary_of(tally).record()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{logs * COPIES:,} runs: {megabytes:.0f} MB at the peak (target: 1,000), {spent.total():.1f} s to search")


if __name__ == "__main__":
    main()
