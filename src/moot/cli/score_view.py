"""What `moot score` and `moot fit` print."""

from collections.abc import Sequence

from moot.api.evaluation import Fit
from moot.blame.evaluation.scoring import Scorecard, Scores
from moot.blame.evaluation.who_and_when import DIFFERENCES
from moot.blame.pipeline import NO_MODEL
from moot.cli.terminal import dollars, say, table
from moot.measures.stats import number

_HEADERS = ("Agent", "Step", "Top 3", "Within 1", "Within 5")


def print_scores(scores: Scores) -> None:
    if scores.of_paper:
        _print_paper(scores)
        return
    card, baselines, count = scores.cards[0], [each for each in scores.cards if each.baseline], len(scores.logs)
    title = f"{count:,} logs{' with computed labels' * scores.computed}: accuracy with 95% intervals"
    table(("Method", *_HEADERS), [(each.method, *_cells(each, range(count))) for each in scores.cards], title=title)
    for name, split in scores.splits.items():
        if len(split) > 1:
            rows = [(group, len(at), *_cells(card, at)[:3], _best(baselines, at)) for group, at in split.items()]
            headers = (name.removeprefix("by_").capitalize(), "Logs", *_HEADERS[:3], "Best baseline's step")
            table(headers, rows, title=f"{card.method}, {name.replace('_', ' ')}")
    right = f" They name the labelled step in {card.strong_steps.text(percent=True)}." if card.strong else ""
    say(f"{len(card.strong):,} of the {count:,} verdicts are strong.{right}")
    if card.method not in NO_MODEL:
        usage = card.usage
        say(f"Judged {count - card.unjudged} of {count} logs; the unjudged count as misses.")
        say(f"{usage.calls:,} calls, {usage.tokens / count:,.0f} tokens a log, cost {dollars(usage.cost)}.")


def _print_paper(scores: Scores) -> None:
    rows, has_published = [], any(map(scores.published, scores.cards))
    for subset, places in scores.splits["by_subset"].items():
        for card in scores.cards:
            figures = scores.published(card).get(subset, {}).values()
            beside = [" / ".join(number(each, percent=True) for each in figures)] * has_published
            name = f"{subset} ({len(places):,})" if card is scores.cards[0] else ""
            rows.append((name, card.method, _setting(card), *_cells(card, places)[:2], *beside))
    headers = ("Logs", "Method", "Answer", "Agent", "Step", *["Published"] * has_published)
    table(headers, rows, left=3, title="Who&When's methods: accuracy with 95% intervals")
    if has_published:
        say(DIFFERENCES, "yellow")
    say()
    costs = [
        (
            c.method,
            _setting(c),
            c.unjudged,
            c.usage.calls,
            f"{c.usage.tokens / len(scores.logs):,.0f}",
            dollars(c.usage.cost),
        )
        for c in scores.cards
        if not c.baseline
    ]
    table(("Method", "Answer", "Unjudged", "Calls", "Tokens a log", "Cost"), costs, left=2)
    say("The unjudged count as misses. Hybrid's calls repeat those of other methods, and are not paid for twice.")


def _setting(card: Scorecard) -> str:
    return "" if card.baseline else "shown" if card.with_answer else "hidden"


def print_fit(fit: Fit) -> None:
    for (subset, computed), methods in fit.held_out.items():
        rows = [(name, *(each.text(percent=True) for each in found.values())) for name, found in methods.items()]
        count = next(iter(methods.values()))["step"].n
        title = f"{subset}: {count:,} with {'computed ' * computed}labels (95% intervals)"
        table(("Method", "Step", "Agent", "Top 3"), rows, title=title)


def _cells(card: Scorecard, places: Sequence[int]) -> list[str]:
    return [each.text(percent=True) for each in card.over(places).values()]


def _best(cards: Sequence[Scorecard], places: Sequence[int]) -> str:
    return number(max(card.over(places)["step"].mean or 0 for card in cards), percent=True)
