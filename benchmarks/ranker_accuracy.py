"""The ranker's accuracy on logs that it was not fitted on, beside the baselines. Prints the tables of docs/ranker.md.

python benchmarks/ranker_accuracy.py WHO_AND_WHEN TAU_RETAIL [--write]
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from moot.blame.evaluation.baselines import BASELINES
from moot.blame.evaluation.labelled import labelled_logs
from moot.blame.methods.ranker import Passing, Ranker
from moot.blame.methods.ranker.fitting import PRIORS, TrainingExample, by_question, by_system, fit
from moot.blame.methods.ranker.model import SHIPPED
from moot.measures.stats import estimate
from moot.readers import log_files, read

TAU = "tau-retail"


def natural(folder):
    return [log for log in labelled_logs(folder)[0] if not log.label.computed]


def cell(values, *, interval):
    if not interval:
        return f"{100 * fmean(values):.0f}"
    found = estimate(values, "event")
    return f"{100 * found.mean:.0f} [{100 * found.low:.0f}, {100 * found.high:.0f}]"


def print_table(title, logs, subsets, methods):
    chosen = [place for place, log in enumerate(logs) if log.subset in subsets]
    print(f"\n{title}, {len(chosen)} logs\n\n| Method | Step % | Agent % | Top 3 % |\n| --- | --- | --- | --- |")
    for name, results in methods.items():
        columns = ([getattr(results[place], measure) for place in chosen] for measure in ("step", "agent", "top_3"))
        print(f"| {name} | {' | '.join(cell(values, interval='random' not in name) for values in columns)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("who_and_when", type=Path, nargs="?", help="holds a subfolder for each of the two subsets")
    parser.add_argument("tau_retail", type=Path, nargs="?", help="holds the subfolders failed and passing")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    if arguments.tau_retail is None:
        print("Skipped: it needs the folders of two public sets of labelled logs. See docs/ranker.md.")
        return

    logs = [replace(log, subset=f"Who&When {log.subset}") for log in natural(arguments.who_and_when)]
    who_and_when = list(dict.fromkeys(log.subset for log in logs))
    logs += [replace(log, subset=TAU) for log in natural(arguments.tau_retail / "failed")]
    passing = Passing.of(trace for file in log_files([arguments.tau_retail / "passing"]) for trace in read(file))

    plain = [TrainingExample.of(log) for log in logs]
    contrasted = [TrainingExample.of(log, passing=passing if log.subset == TAU else None) for log in logs]
    methods = {
        "Ranker, by question": by_question(plain),
        "Ranker, system left out": by_system(plain),
        "Ranker, not fitted": [example.accuracy(PRIORS) for example in plain],
    }
    baselines = {f"`{name}`": [guess(log.trace, log.label) for log in logs] for name, guess in BASELINES.items()}
    for subset in who_and_when:
        print_table(subset, logs, [subset], methods | baselines)
    with_answer = {"With the right answer, by question": by_question(plain, answer=True)}
    print_table("Who&When, both subsets", logs, who_and_when, methods | with_answer | baselines)
    with_passing = {
        "With `--passing`, by question": by_question(contrasted),
        "With `--passing`, system left out": by_system(contrasted),
    }
    print_table(TAU, logs, [TAU], methods | with_passing | baselines)

    ranker = fit(plain)
    if arguments.write:
        ranker.save(SHIPPED)
    gap = max(abs(weight - ranker.weights[name]) for name, weight in Ranker.load().weights.items())
    print(f"\nThe shipped weights differ from those fitted here by at most {gap:.2f}.")


if __name__ == "__main__":
    main()
