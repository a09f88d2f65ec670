"""What `moot compare` prints."""

from moot.blame.comparison.changes import SCORE, Change, Comparison
from moot.cli.terminal import say, table
from moot.measures.stats import Estimate, number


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
