"""What many runs have in common, for the terminal."""

from moot.blame.summary import Recurrence, Summary, summary_of
from moot.blame.tally import Tally
from moot.cli.terminal import say, table
from moot.measures.stats import number


def print_summary(tally: Tally) -> None:
    summary = summary_of(tally)
    say(f"{summary.headline}. Brackets hold 95% intervals.", "bold")
    say()
    if summary.agents:
        _print_agents(summary)
    _print_patterns(summary)
    for caveat in summary.caveats:
        say(caveat, "yellow")


def _print_agents(summary: Summary) -> None:
    rows = [
        (
            each.agent,
            f"{each.blamed:,}",
            each.share_of_blame.text(percent=True),
            number(each.share_of_talk, percent=True),
            "yes" if each.beyond_share else "",
        )
        for each in summary.first_agents
    ]
    headers = ("Agent", "Blamed", "Share of blame", "Share of talk", "Beyond its share")
    table(headers, rows, title=summary.agents_title)


def _print_patterns(summary: Summary) -> None:
    rows = [
        (
            each.title,
            *(f"{each.runs[outcome]:,} of {summary.runs[outcome]:,}" for outcome in summary.outcomes),
            *[each.excess.text(signed=True, percent=True)] * summary.contrasted,
        )
        for each in summary.found
    ]
    if rows:
        headers = ("Pattern", *map(str.capitalize, summary.outcomes), *["Excess"] * summary.contrasted)
        table(headers, rows, title=summary.patterns_title)
    for each in summary.found:
        _print_examples(each)
    if summary.absent:
        say(f"Not found: {summary.absent}.", "dim")


def _print_examples(recurrence: Recurrence) -> None:
    say(recurrence.title, "bold")
    for example in recurrence.examples:
        hit = example.hit
        say(f"  {example.source} ({example.outcome}): {hit.agent}, step {hit.step}")
        say(f"    {hit.evidence}")
        if hit.quote:
            say(f"    “{hit.quote}”", "italic")
    say()
