"""Generates a decision whose right answer no one briefing shows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from math import ceil
from random import Random
from typing import TypeVar

from moot.engine import Chance
from moot.games.hidden_profile.domains import DOMAINS
from moot.games.hidden_profile.matcher import Claim
from moot.games.hidden_profile.params import Params
from moot.games.hidden_profile.seat import LETTERS, Letter
from moot.games.hidden_profile.topics import MAJOR_WEIGHT, Domain, Topic

T = TypeVar("T")
Dealt = tuple[Letter, Topic, str | None]
"""An option, what is true of it, and who alone knows it."""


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
    """Each seat's sentences or, without hints, its paragraph on each option."""


def favoured(options: Sequence[Letter], known: Iterable[Claim], *, weighted: bool = False) -> list[Letter]:
    """The options with the most strengths less weaknesses, by count or by weight."""
    signs = [(claim.option, claim.topic.weight if weighted else claim.topic.sign) for claim in known]
    merits = [sum(sign for about, sign in signs if about == option) for option in options]
    return [option for option, merit in zip(options, merits, strict=True) if merit == max(merits)]


def draw_case(params: Params, chance: Chance) -> Scenario:
    luck = chance.stream("case")
    name = chance.stream("domain").choice(list(DOMAINS)) if params.domain == "any" else params.domain
    domain, options = DOMAINS[name], LETTERS[: params.options]
    right, decoy = luck.sample(options, 2)
    deal = _deal_equal if params.hints else _deal_unequal
    facts = [
        Fact(Claim(option, topic), topic.sentence(f"{domain.noun} {option}", luck), holder)
        for option, topic, holder in deal(params, domain, right, decoy, luck)
    ]
    briefings = {}
    for seat in params.seats():
        held = [fact for fact in facts if params.solo or fact.holder in (None, seat)]
        held = _shuffled(held, chance.stream("briefing", seat))
        briefings[seat] = [fact.sentence for fact in held] if params.hints else _paragraphs(held, options)
    return Scenario(name, options, right, decoy, facts, briefings)


def _deal_equal(params: Params, domain: Domain, right: Letter, decoy: Letter, luck: Random) -> Iterator[Dealt]:
    # Dealing one option at a time from a cycle repeats few topics, and none within an option.
    decks = {sign: cycle(_shuffled([t for t in domain.topics if t.sign == sign], luck)) for sign in (+1, -1)}
    for option in _shuffled(LETTERS[: params.options], luck):
        shared = [(None, sign) for sign in _shared_signs(params, option == decoy)]
        holders = _shuffled(params.members() * params.private_facts, luck)
        private = zip(holders, cycle({right: [+1], decoy: [-1]}.get(option, [-1, +1])))
        for holder, sign in [*shared, *private]:
            yield option, next(decks[sign]), holder


def _deal_unequal(params: Params, domain: Domain, right: Letter, decoy: Letter, luck: Random) -> Iterator[Dealt]:
    """The major facts decide, and minor ones offset their number, so that a count of all facts shows nothing."""
    major, count, own = MAJOR_WEIGHT, params.shared_facts, params.private_facts
    weights = (major, 1, -1, -major)
    decks = {weight: cycle(_shuffled([t for t in domain.topics if t.weight == weight], luck)) for weight in weights}
    most = min(count, ceil((count + params.agents * own) / 2))
    # In one briefing every option has as many major faults, so a reader who vetoes faults is misled too.
    faults, strengths = [-major] * own, [major] * own
    trifles = [-1] * (most - own) + [1] * (count - most)
    alluring = strengths * 3 + [1] * (most - 3 * own) + [-1] * (count - most)
    shared_and_private = {decoy: (alluring, faults), right: (faults + trifles, strengths)}
    # Any other option weighs in each briefing just what the right one does, but each seat knows another fault of it.
    others = [option for option in LETTERS[: params.options] if option not in shared_and_private]
    shared_and_private |= dict.fromkeys(others, (strengths + trifles, faults))
    for option, (shared, private) in shared_and_private.items():
        for holder, weight in [*product([None], shared), *product(params.members(), private)]:
            yield option, next(decks[weight]), holder


def _paragraphs(facts: Sequence[Fact], options: Sequence[Letter]) -> list[str]:
    return [
        " ".join(fact.claim.topic.in_context(fact.sentence) for fact in facts if fact.claim.option == option)
        for option in options
    ]


def _shared_signs(params: Params, is_decoy: bool) -> list[int]:
    strengths = (params.shared_facts - params.lead + 1) // 2 + (params.lead if is_decoy else 0)
    return [+1] * strengths + [-1] * (params.shared_facts - strengths)


def _shuffled(items: Sequence[T], luck: Random) -> list[T]:
    return luck.sample(items, len(items))
