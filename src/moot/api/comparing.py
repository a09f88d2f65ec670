"""Says what changed between two sets of runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from moot.blame.comparison.changes import Change, Comparison, compare_logs
from moot.blame.comparison.gate import FailIf, regressions
from moot.blame.comparison.stores import compare_stores
from moot.blame.comparison.tasks import PairBy, Tasks, compare_tasks
from moot.blame.patterns import PATTERNS, Rules, named_rules
from moot.blame.pipeline import Reviewer
from moot.blame.tally import Tally
from moot.errors import InputError, suggest
from moot.files import check_not_input, write_file
from moot.report import comparison as wording
from moot.runs.outcomes import Outcomes
from moot.runs.source import Logs, RunSource
from moot.store import is_store
from moot.study.archive import Archive


@dataclass(frozen=True)
class Compared:
    comparisons: list[Comparison]
    """One for logs, or one for each game."""
    complete: bool = True
    regressions: list[tuple[Comparison, Change]] | None = None
    """None without `fail_if`."""

    @property
    def regressed(self) -> bool:
        """Whether what `fail_if` watches, or without it the failure rate, clearly rose."""
        return bool(regressions(self.comparisons, "rose") if self.regressions is None else self.regressions)

    @property
    def gate(self) -> str:
        return "" if self.regressions is None else wording.gate_text(self.regressions)

    def markdown(self) -> str:
        """A summary for a pull request."""
        return wording.markdown(self.comparisons, self.gate)

    def records(self) -> list[dict[str, Any]]:
        records = [record for comparison in self.comparisons for record in comparison.records()]
        return [*records, {"type": "gate", "failed": self.regressed, "text": self.gate}] if self.gate else records


def compare(
    before: Logs,
    after: Logs,
    *,
    outcomes: str | Path | Sequence[str | Path] = (),
    agent_key: str | None = None,
    pair_by: str | None = None,
    fail_if: str | None = None,
    rules: Rules = None,
    markdown: str | Path | None = None,
) -> Compared:
    """Compare two stores or two sets of logs, as `moot compare` does.

    The result has `regressed`, `markdown()`, and `records()`, which are the lines of `--json`.
    """
    pairing, watching = _one_of("--pair-by", pair_by, PairBy), _one_of("--fail-if", fail_if, FailIf)
    files = [outcomes] if isinstance(outcomes, str | Path) else outcomes
    if files[2:]:
        raise InputError("Give --outcomes once for both sides, or twice: first for BEFORE, then for AFTER.")
    tables = [Outcomes.of(file) for file in files] or [Outcomes()]
    sides = RunSource(before, tables[0], agent_key), RunSource(after, tables[-1], agent_key)
    paths = [path for side in sides for path in side.paths]
    for path in (path for path in paths if not path.exists()):
        raise InputError(f"{path}: there is no such file or folder.")
    if markdown:
        check_not_input(Path(markdown), [*paths, *map(Path, files)])
        if is_store(Path(markdown)):
            raise InputError(f"{markdown} is a store, and would be lost. Name another file.")
    was, now = (side.study for side in sides)
    if bool(was) != bool(now):
        raise InputError(f"Only one of {before} and {after} is a store. Compare two stores, or two sets of logs.")
    if was and now:
        if files or agent_key or rules:
            raise InputError("--outcomes, --agent-key and --rule are for logs. A store knows its outcomes and seats.")
        with Archive(was) as first, Archive(now) as second:
            comparisons = compare_stores(first, second)  # The seed is the task, and always pairs them.
    else:
        comparisons = [_compare_logs(sides, pairing, Reviewer(rules=named_rules(rules)))]
    for table in tables:
        table.note_unused()
    found = regressions(comparisons, watching) if watching else None
    result = Compared(comparisons, not any(side.problems for side in sides), found)
    if markdown:
        write_file(Path(markdown), result.markdown())
    return result


def _compare_logs(sides: Sequence[RunSource], pair_by: PairBy | None, reviewer: Reviewer) -> Comparison:
    if pair_by:
        tasks = [Tasks(pair_by, side.paths) for side in sides]
        for side, own in zip(sides, tasks, strict=True):
            for run, review in reviewer.reviews(side):
                own.add(run, review)
        return compare_tasks(tasks[0], tasks[1], [*PATTERNS, *reviewer.rules])
    tallies = Tally(reviewer.rules), Tally(reviewer.rules)
    for side, tally in zip(sides, tallies, strict=True):
        for _, review in reviewer.reviews(side):
            tally.add(review)
    return compare_logs(*tallies)


def _one_of(flag: str, given: str | None, options: Any) -> Any:
    if given is not None and (given := given.strip().lower()) not in get_args(options):
        raise InputError(f"{flag} does not take '{given}'. {suggest(given, get_args(options))}")
    return given
