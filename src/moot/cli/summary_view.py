"""What many runs have in common, for the terminal."""

from moot.blame.groups.grouping import Group, NamedKind
from moot.blame.summary import Recurrence, Summary, summary_of
from moot.blame.tally import Tally
from moot.cli.terminal import say, table
from moot.measures.stats import number
from moot.measures.wording import counted


def print_summary(tally: Tally) -> None:
    summary = summary_of(tally)
    say(f"{summary.headline}. Brackets hold 95% intervals.", "bold")
    say()
    _print_groups(summary)
    _print_kinds(summary)
    if summary.agents:
        _print_agents(summary)
    _print_patterns(summary)
    for caveat in summary.caveats:
        say(caveat, "yellow")


def _print_groups(summary: Summary) -> None:
    if summary.grouping.groups:
        say(summary.groups_title, "bold")
    for place, group in enumerate(summary.grouping.groups, 1):
        say(f"{place}. {group.sign.title}: {summary.rates(group.sign)}", "bold red")
        for sign in group.also:
            say(f"   Much the same runs: {sign.title} ({sign.failed:,} failed, {sign.passed:,} passing)")
        say(f"   Agent: {group.agent}. {group.share}")
        _print_leads(group)
    if summary.grouping.groups:
        say(f"In no group: {len(summary.grouping.unexplained):,} {summary.unexplained_share}.")
    if summary.groups_note:
        say(summary.groups_note)
        say()


def _print_kinds(summary: Summary) -> None:
    if summary.kinds:
        say(summary.kinds_title, "bold")
    for place, kind in enumerate(summary.kinds, 1):
        say(f"{place}. {kind.name}: {counted(len(kind.runs), 'run')}", "bold red")
        say(f"   Agent: {kind.agent}. {kind.description}")
        _print_leads(kind)


def _print_leads(group: Group | NamedKind) -> None:
    for each in group.examples:
        say(f"   {each.source}" + f": {each.agent}, step {each.step}" * (each.step is not None))
        if each.evidence and each is group.examples[0]:
            say(f"     {each.evidence}", "italic")
    if group.fix:
        say(f"   To try: {group.fix}")
    if group.command:
        say(f"   To test it: {group.command}")
    say()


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
