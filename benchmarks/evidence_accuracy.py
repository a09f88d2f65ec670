"""How often blame with no model names a planted fault, and how often it accuses wrongly. See docs/evidence.md.

python benchmarks/evidence_accuracy.py [TEAM]...

The teams are the scripted ones of the tests. Each passing run is blamed as if it had failed.
"""

import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from moot.blame.evaluation.baselines import BASELINES
from moot.blame.methods.ranker import Ranker
from moot.blame.pipeline import Reviewer
from moot.readers import Label, read
from moot.runs.source import Run

TESTS = Path(__file__).parents[1] / "tests"
SEEDS = range(5)


def row(name, labels):
    ranker = Ranker.load()
    traces = {path: replace(next(iter(read(path))), passed=False) for path in labels}
    verdicts = {path: Reviewer(ranker).review(Run(trace)).verdict for path, trace in traces.items()}
    failed = {path: Label(traces[path].steps[at].agent, at) for path, at in labels.items() if at is not None}
    strong = [path for path, verdict in verdicts.items() if verdict.accuses]
    shares = (
        fmean(verdicts[path].step == label.step for path, label in failed.items()),
        fmean(ranker.rank(traces[path]).step == label.step for path, label in failed.items()),
        max(fmean(guess(traces[path], label).step for path, label in failed.items()) for guess in BASELINES.values()),
        fmean(path in strong for path in failed),
        fmean(verdicts[path].step == labels[path] for path in strong) if strong else 0,
    )
    return f"| {name} | {len(failed)} | {' | '.join(f'{share:.0%}' for share in shares)} |"


def main():
    sys.path.insert(0, str(TESTS))
    write_runs = import_module("support.teams.script").write_runs
    teams = sorted({path.stem for path in (TESTS / "support/teams").glob("[a-z]*.py")} - {"script"})
    print("| Team | Failed runs | Exact step | Ranker | Best trivial rule | Strong | Strong and right |")
    print("| --- " * 7 + "|")
    for name in sys.argv[1:] or teams:
        with TemporaryDirectory() as folder:
            print(row(name, write_runs(import_module(f"support.teams.{name}"), SEEDS, Path(folder))))


if __name__ == "__main__":
    main()
