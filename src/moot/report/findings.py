"""A game's results in plain sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moot.analysis.effects import Contrast
from moot.analysis.results import ConditionResult, GameResults
from moot.blame.methods.ledger.accounts import UNSPLIT
from moot.measures.stats import Estimate, number
from moot.report.ledger_sample import LedgerSample
from moot.report.selection import EpisodeSelection
from moot.study.config.plan import CONDITION

_MOST_EFFECTS = 6


@dataclass(frozen=True)
class StudyFinding:
    sentence: str
    figure: str
    interval: str
    clear: bool = True
    doubt: str = ""
    episode: str | None = None
    """The id of an episode that shows the finding."""


def findings(game: GameResults) -> Iterator[StudyFinding]:
    """The main effects, the clearest first; where there are none, each condition's mean."""
    metric = _in_a_sentence(game.evidence.metrics[game.metric].title)
    effects = [each for each in game.comparisons if each.kind == "main" and each.effect.n]
    effects.sort(key=lambda each: (not each.significant, -abs(each.effect.mean or 0)))
    for comparison in effects[:_MOST_EFFECTS]:
        yield _effect(comparison, metric)
    for result in () if effects else game.conditions[:_MOST_EFFECTS]:
        if result.metrics[game.metric].n:
            yield _mean(result, game.metric, metric)


def culprits(ledgers: LedgerSample, selections: Sequence[EpisodeSelection]) -> Iterator[StudyFinding]:
    """Seats charged over half of a condition's shortfall and blamed first in most of its episodes, each named once."""
    worst, named = {each.condition.label: each.ranked.get("worst") for each in selections}, set()
    for label, summary in ledgers.charged.items():
        (seat, charge), shortfall = next(iter(summary.by_agent.items())), summary.shortfall
        bears_most = shortfall.clear_of_zero and (charge.mean or 0) > (shortfall.mean or 0) / 2 > 0
        if bears_most and summary.times_first[seat] > summary.episodes / 2 and seat not in named:
            named.add(seat)
            part = next((name for name in summary.by_part if name != UNSPLIT), None)
            sentence = (
                f"{seat} is to blame in “{label}”. Over {summary.episodes} seeds it is charged this much of a mean "
                f"shortfall of {number(shortfall.mean)}." + (f" The costliest part is “{part}”." if part else "")
            )
            row = worst[label]
            yield StudyFinding(sentence, *_figures(charge), episode=row.id if row else None)


def _effect(comparison: Contrast, metric: str) -> StudyFinding:
    effect, change = comparison.effect, _change(comparison)
    if comparison.significant:
        sentence = f"{change} {'raises' if (effect.mean or 0) > 0 else 'lowers'} {metric}."
    elif effect.low == effect.high == 0:
        sentence = f"{change} leaves {metric} unchanged on every seed."
    else:
        sentence = f"{change} has no clear effect on {metric}."
        if effect.seeds_needed and effect.seeds_needed > effect.n:
            sentence += f" An effect of this size would need about {effect.seeds_needed:,} seeds."
    doubt = f"Confounded: {comparison.confounded}." if comparison.confounded else ""
    return StudyFinding(sentence, *_figures(effect, signed=True), comparison.significant, doubt)


def _change(comparison: Contrast) -> str:
    factor, level, baseline = comparison.factor, comparison.level, comparison.baseline
    if factor == CONDITION:
        return f"Going from “{baseline}” to “{level}”"
    if factor.startswith("players."):
        seat = factor.removeprefix("players.")
        return f"Seating “{level}” in place of “{baseline}”" + ("" if seat == "all" else f" as {seat}")
    return f"Changing {factor.removeprefix('params.').replace('_', ' ')} from “{baseline}” to “{level}”"


def _mean(result: ConditionResult, metric: str, words: str) -> StudyFinding:
    share = result.share_of_reference
    against = f" Its score is {share.text(percent=True)} of the reference's." if share.n else ""
    return StudyFinding(
        f"The mean of {words} for “{result.condition.label}”.{against}", *_figures(result.metrics[metric])
    )


def _figures(estimate: Estimate, *, signed: bool = False) -> tuple[str, str]:
    figure, _, interval = estimate.text(signed=signed).replace("-", "−").partition(" ")
    return figure, interval or "one seed"


def _in_a_sentence(title: str) -> str:
    return title[:1].lower() + title[1:] if title[1:2].islower() else title
