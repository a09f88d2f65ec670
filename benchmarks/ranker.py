"""The ranker's CPU time for a typical log, and how it grows with a log's length.

python benchmarks/ranker.py [FOLDER]...

With no folder, the typical log is a generated one of 30 steps. With folders, their real logs are timed too.
"""

import sys
import time
from random import Random
from statistics import fmean, median

from moot.blame.methods.ranker import Passing, Ranker
from moot.readers import log_files, read
from moot.trace import Step, Trace

TARGET_MS = 20
TARGET_GROWTH = 1.5
WORDS = [
    f"{start}{end}" for start in ("re", "con", "pro", "Al", "de") for end in ("port", "tain", "cess", "der", "vise")
]


def generated(length, seed=0):
    """Three agents that call, fail, claim and repeat themselves, in about 650 characters a step."""
    chance = Random(seed)

    def text():
        return " ".join(
            str(chance.randrange(10**6)) if chance.random() < 0.1 else chance.choice(WORDS) for _ in range(100)
        )

    steps = [Step(0, "user", "user", text())]
    while (at := len(steps)) < length:
        agent, tool = f"agent_{at // 3 % 3}", ("get_record", "update_record")[at // 3 % 2]
        if at % 3 == 1:
            steps.append(Step(at, agent, "tool_call", f"{tool}({text()})", tool=tool))
        elif at % 3 == 2:
            steps.append(Step(at, tool, "tool_result", text(), tool=tool, error=chance.random() < 0.2))
        else:
            steps.append(Step(at, agent, "message", steps[-9].text if at > 9 and chance.random() < 0.2 else text()))
    return Trace("generated", tuple(steps), "generated", steps[0].text)


def milliseconds(ranker, trace, **options):
    def once():
        start = time.process_time()
        ranker.rank(trace, **options)
        return 1000 * (time.process_time() - start)

    return min(once() for _ in range(3))


def main():
    ranker = Ranker.load()
    print(f"Typical generated log: {milliseconds(ranker, generated(30)):.1f} ms (target: under {TARGET_MS})")
    for folder in sys.argv[1:]:
        times = [milliseconds(ranker, trace) for file in log_files([folder]) for trace in read(file)]
        print(
            f"{folder}, {len(times)} logs: median {median(times):.1f} ms (target: under {TARGET_MS}), "
            f"mean {fmean(times):.1f}, longest {max(times):.1f}"
        )

    passing = Passing.of(generated(30, seed) for seed in range(1, 21))
    each = {}
    for length in (100, 1000, 10_000):
        each[length] = milliseconds(ranker, generated(length), answer="report 42", passing=passing) / length
        print(f"{length:>6,} steps: {each[length] * length:7.1f} ms, {1000 * each[length]:.0f} µs a step")
    growth = each[10_000] / each[1000]
    print(f"Time a step at 10,000 steps over that at 1,000: {growth:.2f} (linear is 1; target: under {TARGET_GROWTH})")


if __name__ == "__main__":
    main()
