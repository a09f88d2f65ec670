"""What changed between two sets of logs, task by task. A hard task is hard on both sides, so pairing sees more."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from moot.blame.comparison.changes import FAILURE_RATE, Change, ChangedTask, Comparison, corrected
from moot.blame.review import Review
from moot.errors import InputError
from moot.measures import stats
from moot.measures.stats import Counts
from moot.measures.wording import counted
from moot.runs.source import Run

PairBy = Literal["task", "name"]


@dataclass(slots=True)
class _Task:
    counts: Counter[str] = field(default_factory=Counter)
    """Of its runs, by outcome."""
    showing: Counter[str] = field(default_factory=Counter)
    example: str = ""
    """A run's source, of a failed one where there is one."""

    def of(self, measure: str) -> Counts:
        if measure == FAILURE_RATE:
            return Counts(self.counts["failed"], self.counts["failed"] + self.counts["passed"])
        return Counts(self.showing[measure], self.counts.total())


class Tasks:
    """One side's runs, by what pairs them."""

    def __init__(self, pair_by: PairBy, paths: Sequence[Path]) -> None:
        self.pair_by, self._paths = pair_by, paths
        self.by_key: dict[str, _Task] = defaultdict(_Task)

    def add(self, run: Run, review: Review) -> None:
        task = self.by_key[" ".join(self._key(run).split())]
        task.counts[review.outcome] += 1
        task.showing.update({hit.pattern for hit in review.hits})
        if not task.example or review.outcome == "failed":
            task.example = review.source

    def _key(self, run: Run) -> str:
        trace = run.trace
        if self.pair_by == "task":
            return trace.task or next((step.text for step in trace.steps if step.kind == "user"), "")
        if not run.file:
            return trace.source
        folder = next((path for path in self._paths if run.file.is_relative_to(path)), Path())
        name = "" if folder == run.file else run.file.relative_to(folder).with_suffix("").as_posix()
        return (name + trace.source.removeprefix(str(run.file))).removeprefix("#")


def compare_tasks(before: Tasks, after: Tasks, patterns: Sequence[str]) -> Comparison:
    pairs = {key: (task, after.by_key[key]) for key, task in before.by_key.items() if key and key in after.by_key}
    if not pairs:
        other = "name" if before.pair_by == "task" else "task"
        raise InputError(
            f"No run has the same {before.pair_by} as one on the other side, so none can be paired. "
            f"Try --pair-by {other}, or leave it out."
        )

    def change(measure: str) -> Change:
        strata = [(now.of(measure), was.of(measure)) for was, now in pairs.values()]
        strata = [(now, was) for now, was in strata if now.trials and was.trials]
        after, before = (
            stats.proportion(sum(each[side].hits for each in strata), sum(each[side].trials for each in strata))
            for side in (0, 1)
        )
        return Change(measure, before, after, stats.stratified_gap(strata))

    changed = [
        ChangedTask(key, was, now, pair[1].example)
        for key, pair in pairs.items()
        for was, now in [[each.of(FAILURE_RATE) for each in pair]]
        if was.hits * now.trials != now.hits * was.trials
    ]
    changes = [change(FAILURE_RATE), *corrected([*map(change, patterns)])]
    return Comparison(changes, list(_left_out((before, after), set(pairs))), paired=True, tasks=changed)


def _left_out(sides: Sequence[Tasks], paired: set[str]) -> Iterator[str]:
    for name, side in zip(("Before", "After"), sides, strict=True):
        total = counted(sum(task.counts.total() for task in side.by_key.values()), "run")
        if lone := sum(task.counts.total() for key, task in side.by_key.items() if key not in paired):
            yield f"{name}, {lone:,} of {total} are left out, since the other side has none of the same {side.pair_by}."
        if unknown := sum(side.by_key[key].counts["unknown"] for key in paired):
            yield (
                f"{name}, the outcome of {unknown:,} of {total} is unknown, so they are outside the failure rate. "
                "Give it with --outcomes FILE.csv."
            )
