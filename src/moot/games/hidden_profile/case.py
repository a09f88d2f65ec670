"""Generates a decision whose right answer no one briefing shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from random import Random
from typing import TypeVar

from moot.engine import Chance
from moot.games.hidden_profile.domains import DOMAINS
from moot.games.hidden_profile.matcher import Claim
from moot.games.hidden_profile.params import Params
from moot.games.hidden_profile.seat import LETTERS, Letter

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Fact:
    claim: Claim
    sentence: str
    holder: str | None
    """The one seat that holds it, or None if all do."""


@dataclass(frozen=True, slots=True)
class Scenario:
    domain: str
    options: Sequence[Letter]
    right: Letter
    decoy: Letter
    facts: Sequence[Fact]
    briefings: Mapping[str, Sequence[str]]


def favoured(options: Sequence[Letter], known: Iterable[Claim]) -> list[Letter]:
    """The options with the most strengths less weaknesses."""
    signs = [(claim.option, claim.topic.sign) for claim in known]
    merits = [sum(sign for about, sign in signs if about == option) for option in options]
    return [option for option, merit in zip(options, merits, strict=True) if merit == max(merits)]


def draw_case(params: Params, chance: Chance) -> Scenario:
    luck = chance.stream("case")
    name = chance.stream("domain").choice(list(DOMAINS)) if params.domain == "any" else params.domain
    domain, options = DOMAINS[name], LETTERS[: params.options]
    right, decoy = luck.sample(options, 2)
    # Dealing one option at a time from a cycle repeats few topics, and none within an option.
    decks = {sign: cycle(_shuffled([t for t in domain.topics if t.sign == sign], luck)) for sign in (+1, -1)}
    facts = []
    for option in _shuffled(options, luck):
        shared = [(None, sign) for sign in _shared_signs(params, option == decoy)]
        holders = _shuffled(params.members() * params.private_facts, luck)
        private = zip(holders, cycle({right: [+1], decoy: [-1]}.get(option, [-1, +1])))
        for holder, sign in [*shared, *private]:
            topic = next(decks[sign])
            facts.append(Fact(Claim(option, topic), topic.sentence(f"{domain.noun} {option}", luck), holder))
    briefings = {
        seat: _shuffled(
            [fact.sentence for fact in facts if params.solo or fact.holder in (None, seat)],
            chance.stream("briefing", seat),
        )
        for seat in params.seats()
    }
    return Scenario(name, options, right, decoy, facts, briefings)


def _shared_signs(params: Params, is_decoy: bool) -> list[int]:
    strengths = (params.shared_facts - params.lead + 1) // 2 + (params.lead if is_decoy else 0)
    return [+1] * strengths + [-1] * (params.shared_facts - strengths)


def _shuffled(items: Sequence[T], luck: Random) -> list[T]:
    return luck.sample(items, len(items))
