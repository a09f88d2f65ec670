"""Says what changed between two sets of runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moot.blame.comparison.changes import Comparison, compare_logs
from moot.blame.comparison.stores import compare_stores
from moot.blame.pipeline import Reviewer
from moot.blame.tally import Tally
from moot.errors import InputError
from moot.runs.outcomes import Outcomes
from moot.runs.source import Logs, RunSource
from moot.study.archive import Archive


@dataclass(frozen=True)
class Compared:
    comparisons: list[Comparison]
    """One for logs, or one for each game."""
    complete: bool = True

    def records(self) -> list[dict[str, Any]]:
        return [record for comparison in self.comparisons for record in comparison.records()]


def compare(
    before: Logs, after: Logs, *, outcomes: str | Path | Sequence[str | Path] = (), agent_key: str | None = None
) -> Compared:
    """Compare two stores or two sets of logs. The result's `records()` are the lines of `moot compare --json`."""
    files = [outcomes] if isinstance(outcomes, str | Path) else outcomes
    if files[2:]:
        raise InputError("Give --outcomes once for both sides, or twice: first for BEFORE, then for AFTER.")
    tables = [Outcomes.of(file) for file in files] or [Outcomes()]
    sides = RunSource(before, tables[0], agent_key), RunSource(after, tables[-1], agent_key)
    for path in (path for side in sides for path in side.paths if not path.exists()):
        raise InputError(f"{path}: there is no such file or folder.")
    was, now = (side.study for side in sides)
    if bool(was) != bool(now):
        raise InputError(f"Only one of {before} and {after} is a store. Compare two stores, or two sets of logs.")
    if was and now:
        if files or agent_key:
            raise InputError("--outcomes and --agent-key are for logs. A store knows its outcomes and its seats.")
        with Archive(was) as first, Archive(now) as second:
            return Compared(compare_stores(first, second))
    tallies = Tally(), Tally()
    for side, tally in zip(sides, tallies, strict=True):
        for _, review in Reviewer().reviews(side):
            tally.add(review)
    for table in tables:
        table.note_unused()
    return Compared([compare_logs(*tallies)], not any(side.problems for side in sides))
