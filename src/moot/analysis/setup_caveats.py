"""What a set-up cannot show: it is too easy or too hard, or it measures by word rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from moot.engine import Dial, Game
from moot.measures.frames import StudyData
from moot.measures.stats import Estimate
from moot.measures.wording import listed
from moot.study.config.plan import Condition, Setup, StudyPlan, conditions_named, level_text

NEAR = 0.05
"""How close to an end of its scale a mean score is at the ceiling or the floor."""


def limit_caveats(
    plan: StudyPlan, game: str, rules: type[Game[Any]] | None, scores: Sequence[tuple[Condition, Estimate, Estimate]]
) -> Iterator[str]:
    """`scores` holds each condition with its score and its share of the reference's.

    Scripted players are meant to span the scale, so they count only where the whole study is at one end.
    """
    facts = plan.games[game]
    limits = [(each, _limit(score, share, facts.score.ceiling)) for each, score, share in scores if score.n]
    for limit in ("ceiling", "floor"):
        at_it = [condition for condition, found in limits if found == limit]
        if len(at_it) < len(limits):
            at_it = [condition for condition in at_it if not plan.setups[condition.setup].scripted]
        by_dial = defaultdict(list)
        for condition in at_it:
            by_dial[_dial_of(plan.setups[condition.setup], rules) or facts.dial].append(condition)
        for dial, conditions in by_dial.items():
            yield _limit_in_words(plan, rules, dial, limit, conditions)


def _dial_of(setup: Setup, rules: type[Game[Any]] | None) -> Dial | None:
    with suppress(ValidationError):
        return rules.of(**setup.params).current_dial() if rules else None
    return None


def _limit_in_words(
    plan: StudyPlan, rules: type[Game[Any]] | None, dial: Dial | None, limit: str, conditions: Sequence[Condition]
) -> str:
    setups, harder = [plan.setups[each.setup] for each in conditions], limit == "ceiling"
    scripted = all(setup.scripted for setup in setups)
    words = f"The score is at the {limit} in {conditions_named(conditions)}"
    words += "." if scripted else f", so a {'better' if harder else 'worse'} player may not stand out."
    if dial is None:
        return words
    up, values = (dial.harder == "higher") == harder, [setup.params.get(dial.param) for setup in setups]
    changes = ["leave out the hints"] * (harder and any(setup.params.get("hints") is True for setup in setups))
    bounds = rules.Params.model_json_schema()["properties"].get(dial.param, {}) if rules else {}
    if (end := bounds.get("maximum" if up else "minimum")) is not None and all(value == end for value in values):
        words += f" `params.{dial.param}` is already at its {'hardest' if harder else 'easiest'}, {level_text(end)}."
    else:
        now = "" if None in values else f" from {listed(list(dict.fromkeys(map(level_text, values))))}"
        changes.append(f"{'raise' if up else 'lower'} `params.{dial.param}`{now}")
    lead = "Should a model's be too" if scripted else f"To make the game {'harder' if harder else 'easier'}"
    return f"{words} {lead}, {', and '.join(changes)}." if changes else words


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
