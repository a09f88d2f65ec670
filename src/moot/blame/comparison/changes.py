"""What changed between two sets of runs. Where the runs cannot tell, that is said, and never "no change"."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from math import sqrt
from typing import Any

from moot.blame.patterns import title_of
from moot.blame.tally import Tally
from moot.measures import stats
from moot.measures.metric import Kind
from moot.measures.stats import Counts, Effect, Estimate

FAILURE_RATE, SCORE = "failure_rate", "score"
_WORTH_SEEING = 0.1


@dataclass(frozen=True, slots=True)
class Change:
    measure: str
    """The failure rate, the score, or a pattern's name."""
    before: Estimate
    after: Estimate
    change: Effect
    condition: str | None = None

    @classmethod
    def unpaired(cls, measure: str, before: Sequence[float], after: Sequence[float], kind: Kind = "event") -> "Change":
        return cls(measure, stats.estimate(before, kind), stats.estimate(after, kind), stats.gap(after, before, kind))

    def among(self, tests: int) -> "Change":
        """With Bonferroni's correction for being one of so many."""
        p = self.change.p
        return self if p is None else replace(self, change=replace(self.change, p=min(1.0, tests * p)))

    @property
    def title(self) -> str:
        name = title_of(self.measure)
        return f"{name}, {self.condition}" if self.condition else name

    @property
    def reading(self) -> str:
        change = self.change
        if change.mean is None:
            return "no data"
        if change.p is not None and change.p < stats.ALPHA and (change.clear_of_zero or change.low is None):
            return "rose" if change.mean > 0 else "fell"
        if change.clear_of_zero:
            return "may have risen" if change.mean > 0 else "may have fallen"
        return "cannot tell"


@dataclass(frozen=True, slots=True)
class ChangedTask:
    """A task whose share of failed runs is not what it was."""

    task: str
    before: Counts
    after: Counts
    source: str
    """One of its runs after the change, a failed one where there is one."""

    @property
    def is_worse(self) -> bool:
        return self.after.hits * self.before.trials > self.before.hits * self.after.trials


@dataclass(frozen=True, slots=True)
class Comparison:
    changes: list[Change]
    """The failure rate comes first."""
    caveats: list[str]
    game: str | None = None
    paired: bool = False
    tasks: list[ChangedTask] = field(default_factory=list)

    @property
    def unit(self) -> str:
        return "seeds" if self.game else "tasks" if self.paired else "runs"

    @property
    def finding(self) -> str:
        failure = self.changes[0]
        change = failure.change
        if change.mean is None:
            return "The failure rate cannot be compared, since one side has no run with a known outcome."
        if change.low is None or change.high is None or (change.unanimous and not change.clear_of_zero):
            return f"These {self.unit} are too few to tell whether the failure rate changed."
        low, high = sorted(abs(100 * bound) for bound in (change.low, change.high))
        if change.clear_of_zero:
            return f"The failure rate {failure.reading}, by between {low:.1f} and {high:.1f} points."
        finding = (
            f"These {self.unit} cannot tell which way the failure rate went: it may have fallen by up to "
            f"{abs(100 * change.low):.1f} points, or risen by up to {100 * change.high:.1f}."
        )
        if (needed := _needed(failure)) > min(failure.before.n, failure.after.n):
            about = "at most about" if self.paired else "about"
            size = f"{about} {needed:,} {'seeds' if self.game else 'runs'}"
            finding += f" To see a change of {_WORTH_SEEING * 100:.0f} points takes {size} a side."
        return finding

    def records(self) -> Iterator[dict[str, Any]]:
        """The comparison as `--json` prints it."""
        for each in self.changes:
            change = asdict(each.change)
            yield {
                "type": "change",
                "game": self.game,
                "condition": each.condition,
                "measure": each.measure,
                "before": asdict(each.before),
                "after": asdict(each.after),
                "change": change["mean"],
                **{name: change[name] for name in ("low", "high", "p")},
                "paired": self.paired,
                "reading": each.reading,
            }
        for task in self.tasks:
            sides = {"before": task.before, "after": task.after}
            counts = {name: {"failed": side.hits, "runs": side.trials} for name, side in sides.items()}
            yield {"type": "task", "task": task.task, "worse": task.is_worse, **counts, "source": task.source}
        yield {"type": "finding", "game": self.game, "text": self.finding}
        yield from ({"type": "caveat", "game": self.game, "text": text} for text in self.caveats)


def compare_logs(before: Tally, after: Tally) -> Comparison:
    """The failure rate is over the runs with a known outcome, and a pattern's rate is over all runs."""
    sides = (before, after)
    failures = [_events(side.runs["failed"], side.runs["failed"] + side.runs["passed"]) for side in sides]
    patterns = [Change.unpaired(name, _showing(before, name), _showing(after, name)) for name in before.patterns]
    caveats = [
        f"{name}, the outcome of {side.runs['unknown']:,} of the {side.runs.total():,} runs is unknown, so they are "
        "outside the failure rate. Give it with --outcomes FILE.csv."
        for name, side in zip(("Before", "After"), sides, strict=True)
        if side.runs["unknown"]
    ]
    return Comparison([Change.unpaired(FAILURE_RATE, failures[0], failures[1]), *corrected(patterns)], caveats)


def corrected(changes: Sequence[Change]) -> list[Change]:
    """With Holm's correction, since one of many changes will look real by luck. What never shows is no test."""
    p_values = stats.holm([each.change.p if each.before.mean or each.after.mean else None for each in changes])
    return [replace(each, change=replace(each.change, p=p)) for each, p in zip(changes, p_values, strict=True)]


def _showing(tally: Tally, pattern: str) -> list[float]:
    return _events(tally.showing[pattern].total(), tally.runs.total())


def _events(hits: int, trials: int) -> list[float]:
    return [1.0] * hits + [0.0] * (trials - hits)


def _needed(failure: Change) -> int:
    """For unpaired runs, at a rate drawn towards a half where there are few to go by."""
    sides = (failure.before, failure.after)
    rate = (sum((side.mean or 0) * side.n for side in sides) + 2) / (sum(side.n for side in sides) + 4)
    return stats.seeds_to_detect(_WORTH_SEEING, sqrt(2 * rate * (1 - rate))) or 0
