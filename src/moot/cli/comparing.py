"""What `moot compare` reads and prints."""

from collections.abc import Sequence
from pathlib import Path

from moot.blame.comparison.changes import SCORE, Change, Comparison, compare_logs
from moot.blame.logs import survey
from moot.blame.tally import Tally
from moot.cli.batch import Batch
from moot.cli.docket import Docket, note_unused
from moot.cli.terminal import say, table
from moot.errors import InputError
from moot.measures.stats import Estimate, number
from moot.parallel import map_on_cores
from moot.runs.outcomes import Outcomes


def compare_folders(
    before: Path, after: Path, outcomes: Sequence[Path], agent_key: str | None
) -> tuple[Comparison, bool]:
    """The comparison, and whether every file could be read."""
    if outcomes[2:]:
        raise InputError("Give --outcomes once for both sides, or twice: first for BEFORE, then for AFTER.")
    tables = [Outcomes.of(path) for path in outcomes] or [Outcomes()]
    tallies, batches = (Tally(), Tally()), (Batch([before]), Batch([after]))
    for side, (tally, batch) in enumerate(zip(tallies, batches, strict=True)):
        docket = Docket(batch, tables[side % len(tables)], agent_key)
        for review in map_on_cores(survey, docket):
            tally.add(review)
    for each in tables:
        note_unused(each)
    return compare_logs(*tallies), not any(batch.broken for batch in batches)


def print_comparison(comparison: Comparison) -> None:
    rows = [
        (
            each.title,
            _level(each, each.before),
            _level(each, each.after),
            each.change.text(signed=True, percent=each.measure != SCORE),
            each.reading,
        )
        for each in comparison.changes
    ]
    title = f"{comparison.game}: changes" if comparison.game else "Changes"
    title += f"{', paired by seed,' * comparison.paired} with 95% intervals"
    table(("Measure", "Before", "After", "Change", "Reading"), rows, title=title)
    say(comparison.finding, "bold")
    for caveat in comparison.caveats:
        say(caveat, "yellow")
    say()


def _level(change: Change, side: Estimate) -> str:
    if side.mean is None or change.measure == SCORE:
        return number(side.mean)
    return f"{number(side.mean, percent=True)} of {side.n:,}"
