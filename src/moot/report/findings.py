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
    if not game.is_finding:
        return
    effects = [each for each in game.comparisons if each.kind == "main" and each.effect.n]
    effects.sort(key=lambda each: (not each.significant, -abs(each.effect.mean or 0)))
    for comparison in effects[:_MOST_EFFECTS]:
        yield _effect(comparison, game)
    for result in () if effects else game.conditions[:_MOST_EFFECTS]:
        if result.metrics[game.metric].n:
            yield _mean(result, game)


def culprits(ledgers: LedgerSample, selections: Sequence[EpisodeSelection]) -> Iterator[StudyFinding]:
    """Seats whose charge in a condition is clear of zero and of the others', each named once."""
    worst, named = {each.condition.label: each.ranked.get("worst") for each in selections}, set()
    for label, summary in ledgers.charged.items():
        seat, shortfall = summary.culprit, summary.shortfall
        if seat and (shortfall.mean or 0) > 0 and seat not in named:
            named.add(seat)
            part = next((name for name in summary.by_part if name != UNSPLIT), None)
            sentence = (
                f"{seat} is to blame in “{label}”. Over {summary.episodes} seeds it is charged this much of a mean "
                f"shortfall of {number(shortfall.mean)}." + (f" The costliest part is “{part}”." if part else "")
            )
            row = worst[label]
            yield StudyFinding(sentence, *_figures(summary.by_agent[seat]), episode=row.id if row else None)


def _effect(comparison: Contrast, game: GameResults) -> StudyFinding:
    effect, change, metric = comparison.effect, _change(comparison), _in_a_sentence(game)
    if comparison.significant:
        sentence = f"{change} {'raises' if (effect.mean or 0) > 0 else 'lowers'} {metric}."
    elif effect.low == effect.high == 0:
        sentence = f"{change} leaves {metric} unchanged on every seed."
    else:
        too_few = comparison.too_few
        sentence = f"{change} leaves {metric} {too_few}." if too_few else f"{change} has no clear effect on {metric}."
        if effect.seeds_needed:
            sentence += f" An effect of this size would need about {effect.seeds_needed:,} seeds."
    doubt = f"Confounded: {comparison.confounded}." if comparison.confounded else ""
    figures = _figures(effect, signed=True, percent=game.measure.percent)
    return StudyFinding(sentence, *figures, comparison.significant, doubt)


def _change(comparison: Contrast) -> str:
    factor, level, baseline = comparison.factor, comparison.level, comparison.baseline
    if factor == CONDITION:
        return f"Going from “{baseline}” to “{level}”"
    if factor.startswith("players."):
        seat = factor.removeprefix("players.")
        return f"Seating “{level}” in place of “{baseline}”" + ("" if seat == "all" else f" as {seat}")
    return f"Changing {factor.removeprefix('params.').replace('_', ' ')} from “{baseline}” to “{level}”"


def _mean(result: ConditionResult, game: GameResults) -> StudyFinding:
    share = result.share_of_reference
    against = f" Its score is {share.text(percent=True)} of the reference's." if share.n else ""
    return StudyFinding(
        f"The mean of {_in_a_sentence(game)} for “{result.condition.label}”.{against}",
        *_figures(result.metrics[game.metric], percent=game.measure.percent),
    )


def _figures(estimate: Estimate, *, signed: bool = False, percent: bool = False) -> tuple[str, str]:
    figure, _, interval = estimate.text(signed=signed, percent=percent).replace("-", "−").partition(" ")
    return figure, interval or "one seed"


def _in_a_sentence(game: GameResults) -> str:
    """A title may be a noun, a clause or a formula, so it is quoted."""
    noun = "rate of" if game.measure.kind == "event" else "score" if game.metric == "score" else "measure"
    return f"the {noun} “{game.measure.title}”"
