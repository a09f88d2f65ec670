"""What `moot score` does and prints."""

from collections.abc import Mapping, Sequence
from typing import Any

from moot.blame.evaluation import scoring
from moot.blame.evaluation.labelled import Labelled
from moot.blame.evaluation.scoring import Scorecard
from moot.blame.logs import RANKER, Case, Ranking
from moot.blame.methods.judges import Judged
from moot.cli.judging import Court
from moot.cli.terminal import dollars, emit, notify, say, table
from moot.measures.stats import Estimate, number

_HEADERS = {"agent": "Agent", "step": "Step", "top_3": "Top 3", "within_1": "Within 1", "within_5": "Within 5"}


def score_method(
    logs: Sequence[Labelled], method: str, ranking: Ranking, court: Court | None, *, with_answer: bool
) -> Scorecard:
    # A labelled log is a failed one, whatever else it says of itself.
    cases = [Case(log.trace, log.label.answer or None if with_answer else None, failed=True) for log in logs]
    card, waiting = Scorecard(method), iter(logs)

    def enter(case: Case, judged: Judged) -> None:
        card.enter(next(waiting), judged.verdict)
        card.usage.include(judged.usage)
        if judged.problem:
            notify(f"{case.trace.source} is unjudged: {judged.problem}")

    if court:
        court.hear(cases, len(cases), method, ranking, enter)
    else:
        for log, (_, verdict) in zip(logs, ranking.of_all(cases), strict=True):
            card.enter(log, verdict)
    return card


def print_scores(logs: Sequence[Labelled], card: Scorecard, ranking: Ranking, *, as_json: bool) -> None:
    cards, everything = [card, *scoring.baseline_cards(logs)], range(len(logs))
    splits = {"by_subset": scoring.by_subset(logs), "by_length": scoring.by_length(logs)}
    uses_ranker = card.method in (RANKER, "trace-back")
    seen = sum(ranking.ranker.was_trained_on(log.trace) for log in logs) if uses_ranker else 0
    if seen:
        notify(f"The ranker was trained on {seen} of these {len(logs)} logs, so its figures here are too good.")
    labels = "computed" if logs[0].label.computed else "natural"
    if as_json:
        for each in cards:
            parts = {name: {group: _record(each, at) for group, at in split.items()} for name, split in splits.items()}
            tokens = each.usage.input_tokens + each.usage.output_tokens
            costs = {"calls": each.usage.calls, "tokens": tokens, "cost": each.usage.cost}
            about = {"baseline": each.baseline, "labels": labels, "unjudged": each.unjudged}
            emit(
                {"method": each.method}
                | _record(each, everything)
                | about
                | {"trained_on": 0 if each.baseline else seen}
                | costs
                | parts
            )
        return
    title = f"{len(logs):,} logs{' with computed labels' * (labels == 'computed')}: accuracy with 95% intervals"
    table(("Method", *_HEADERS.values()), [(each.method, *_cells(each, everything)) for each in cards], title=title)
    for name, split in splits.items():
        if len(split) > 1:
            rows = [(group, len(at), *_cells(card, at)[:3], _best_baseline(cards, at)) for group, at in split.items()]
            headers = (name.removeprefix("by_").capitalize(), "Logs", "Agent", "Step", "Top 3", "Best baseline's step")
            table(headers, rows, title=f"{card.method}, {name.replace('_', ' ')}")
    if card.method != RANKER:
        mean = (card.usage.input_tokens + card.usage.output_tokens) / len(logs)
        say(f"Judged {len(logs) - card.unjudged} of {len(logs)} logs; the unjudged count as misses.")
        say(f"{card.usage.calls:,} calls, {mean:,.0f} tokens a log, cost {dollars(card.usage.cost)}.")


def _record(card: Scorecard, places: Sequence[int]) -> dict[str, Any]:
    found: Mapping[str, Estimate] = card.over(places)
    accuracies = {f"{name}_accuracy": each.mean for name, each in found.items()}
    return {"logs": len(places), **accuracies, "intervals": {name: [e.low, e.high] for name, e in found.items()}}


def _cells(card: Scorecard, places: Sequence[int]) -> list[str]:
    return [each.text(percent=True) for each in card.over(places).values()]


def _best_baseline(cards: Sequence[Scorecard], places: Sequence[int]) -> str:
    return number(max(card.over(places)["step"].mean or 0 for card in cards if card.baseline), percent=True)
