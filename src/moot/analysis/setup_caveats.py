"""What a set-up cannot show: it is too easy or too hard, or it measures by word rules."""

from collections.abc import Iterator, Sequence

from moot.engine import Dial
from moot.measures.frames import StudyData
from moot.measures.stats import Estimate
from moot.measures.wording import listed
from moot.study.config.plan import Condition, StudyPlan, conditions_named, level_text

NEAR = 0.05
"""How close to an end of its scale a mean score is at the ceiling or the floor."""


def limit_caveats(plan: StudyPlan, game: str, scores: Sequence[tuple[Condition, Estimate, Estimate]]) -> Iterator[str]:
    """`scores` holds each condition with its score and its share of the reference's.

    Scripted players are meant to span the scale, so they count only where the whole study is at one end.
    """
    facts = plan.games[game]
    limits = [(each, _limit(score, share, facts.score.ceiling)) for each, score, share in scores if score.n]
    for limit in ("ceiling", "floor"):
        at_it = [condition for condition, found in limits if found == limit]
        if len(at_it) < len(limits):
            at_it = [condition for condition in at_it if not plan.setups[condition.setup].scripted]
        if at_it:
            yield _limit_in_words(plan, facts.dial, limit, at_it)


def _limit_in_words(plan: StudyPlan, dial: Dial | None, limit: str, conditions: Sequence[Condition]) -> str:
    setups, harder = [plan.setups[each.setup] for each in conditions], limit == "ceiling"
    words = f"The score is at the {limit} in {conditions_named(conditions)}"
    if all(setup.scripted for setup in setups):
        words += ". Should a model's be too," if dial else "."
    else:
        words += f", so a {'better' if harder else 'worse'} player may not stand out."
        words += f" To make the game {'harder' if harder else 'easier'}," * bool(dial)
    if dial is None:
        return words
    hints = " leave out the hints, and" * (harder and any(setup.params.get("hints") is True for setup in setups))
    values = list(dict.fromkeys(level_text(setup.params.get(dial.param)) for setup in setups))
    now = "" if "null" in values else f" from {listed(values)}"
    return f"{words}{hints} {'raise' if (dial.harder == 'higher') == harder else 'lower'} `params.{dial.param}`{now}."


def rough_caveats(evidence: StudyData) -> Iterator[str]:
    rough = [name for name, metric in evidence.metrics.items() if metric.rough and evidence.has(name)]
    if rough and not evidence.scripted(evidence.episodes):
        yield f"Metrics marked rough come from word rules, and make no finding about a model: {listed(rough)}."


def _limit(score: Estimate, share: Estimate, ceiling: float | None) -> str | None:
    """Only a score with no end of its own has the reference's as its ceiling, and only until it has passed that."""
    reached = (score.mean or 0) / ceiling if ceiling else share.mean
    if reached is None:
        return None
    return "ceiling" if abs(1 - reached) <= NEAR else "floor" if abs(reached) <= NEAR else None
