"""What `moot compare` prints."""

from moot.blame.comparison.changes import Comparison
from moot.cli.terminal import say, table
from moot.report.comparison import HEADERS, cells_of, changed_tasks, title_of


def print_comparison(comparison: Comparison) -> None:
    table(HEADERS, map(cells_of, comparison.changes), title=title_of(comparison))
    for heading, tasks in changed_tasks(comparison):
        say(heading, "bold")
        for task, counts in tasks:
            say(f"  {task} ({counts})")
        say()
    say(comparison.finding, "bold")
    for caveat in comparison.caveats:
        say(caveat, "yellow")
    say()
