"""What many runs have in common, for the terminal."""

from moot.blame.summary import Recurrence, Summary, summary_of
from moot.blame.tally import Tally
from moot.cli.terminal import emit, say, table
from moot.evidence.stats import number

_MOST_AGENTS = 8


def show_summary(tally: Tally, *, as_json: bool) -> None:
    summary = summary_of(tally)
    if as_json:
        emit(summary.record())
        return
    say(summary.headline, "bold")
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
        for each in summary.agents[:_MOST_AGENTS]
    ]
    more = f" (the first {_MOST_AGENTS} of {len(summary.agents):,} agents)" * (len(summary.agents) > _MOST_AGENTS)
    headers = ("Agent", "Blamed", "Share of blame", "Share of talk", "Clearly more")
    table(headers, rows, title=f"Blame in {summary.subject_words}, with 95% intervals{more}")


def _print_patterns(summary: Summary) -> None:
    found = [each for each in summary.patterns if any(each.runs.values())]
    outcomes = [outcome for outcome, count in summary.runs.items() if count]
    contrasted = any(each.excess.mean is not None for each in found)
    rows = [
        (
            each.title,
            *(f"{each.runs[outcome]:,} of {summary.runs[outcome]:,}" for outcome in outcomes),
            *[each.excess.text(signed=True, percent=True)] * contrasted,
        )
        for each in found
    ]
    if rows:
        order = f"by their excess in {summary.subject_words} over passing runs" if contrasted else "by count"
        table(("Pattern", *map(str.capitalize, outcomes), *["Excess"] * contrasted), rows, title=f"Patterns, {order}")
    for each in found:
        _print_examples(each)
    if absent := [each.title.lower() for each in summary.patterns if each not in found]:
        say(f"Not found: {', '.join(absent)}.", "dim")


def _print_examples(recurrence: Recurrence) -> None:
    say(recurrence.title, "bold")
    for example in recurrence.examples:
        hit = example.hit
        say(f"  {example.source} ({example.outcome}): {hit.agent}, step {hit.step}")
        say(f"    {hit.evidence}")
        if hit.quote:
            say(f"    “{hit.quote}”", "italic")
    say()
