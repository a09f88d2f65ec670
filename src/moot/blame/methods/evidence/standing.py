"""What became of a doubtful value: whether the run went on with it, or put it right."""

import re
from enum import Enum, auto

from moot.blame.evidence import Cue, Evidence
from moot.blame.evidence.mentions import Mention, Place
from moot.blame.evidence.terms import akin, stems, terms
from moot.blame.evidence.values import Value, ValueKind

_OWN_CHOICE = stems(
    "limit page offset top k n timeout retry attempt delay wait interval poll sleep seed temperature depth precision "
    "decimal digit line start end cursor batch result radius width height index idempotency nonce uuid trace score "
    "confidence priority severity ttl tail second ms"
)
_AS_EXAMPLE = re.compile(r"(?:e\.g\.|example|such as|like|format|instance)\W{0,4}(?:\w+\W{1,3})?\Z", re.IGNORECASE)
_HEDGED = re.compile(
    r"\b(?:about|around|roughly|approx\w*|estimat\w+|typical\w*|usual\w*|normally|generally|expect\w*|within|propos\w+"
    r"|suggest\w*|offer\w*|recommend\w*|perhaps|maybe|might|could|if|say|up to|at least|at most|than)\b"
    r"(?:\W+\w+){0,2}\W*\Z|~\W?\Z",
    re.IGNORECASE,
)


class Fate(Enum):
    STANDS = auto()
    """It was acted on, or reached the answer."""
    UNCLEAR = auto()
    REPAIRED = auto()


def is_own_choice(mention: Mention) -> bool:
    """A setting that the agent is free to pick, or an example that it gives."""
    value = mention.value
    if mention.place is Place.SPEECH:
        return _AS_EXAMPLE.search(value.before) is not None
    if value.kind in (ValueKind.DATE, ValueKind.TIME):
        return False
    name = terms(value.field) if mention.place is Place.ARGUMENT else value.name
    return bool(name) and name - stems("max min num size per key id count") <= _OWN_CHOICE and bool(name & _OWN_CHOICE)


def is_hedged(mention: Mention, given: Value | None = None) -> bool:
    """A word that is the given value's name, as in "the estimate is", does not hedge."""
    found = None if mention.exchange else _HEDGED.search(mention.value.before)
    return found is not None and not (given and akin(terms(found[0]), given.name))


def fate(run: Evidence, mention: Mention, right: Value | None = None) -> Fate:
    """`right` is the value that it may have taken the place of."""
    uses = _uses(run, mention.value, mention.step.index)
    last = run.dialogue.speeches[-1] if run.dialogue.speeches else None
    acted = [each.exchange for each in uses if each.exchange and each.exchange.acts and not each.exchange.failure]
    answered = any(each.step is last and each.exchange is None for each in uses)
    disowned = any(Cue.CORRECTION in run.cues[step.index] for step in run.dialogue.speeches_after(mention.step.index))
    tools = {each.exchange.call.name for each in uses if each.exchange}
    rightly = _uses(run, right, 0) if right else []
    both = any(each.exchange and each.exchange.call.name in tools for each in rightly)
    if acted:
        redone = {each.exchange.call.name for each in rightly if each.exchange} >= {each.call.name for each in acted}
        return Fate.UNCLEAR if redone or (disowned and rightly) else Fate.STANDS
    later = [each for each in rightly if each.step.index > mention.step.index]
    if both or (not tools and any(each.exchange or each.step is last for each in later)) or (disowned and later):
        return Fate.UNCLEAR if answered and not (both or disowned) else Fate.REPAIRED
    if tools and not answered and _is_retried(run, uses):
        return Fate.REPAIRED
    return Fate.STANDS if answered or (right and (tools or not later)) else Fate.UNCLEAR


def _uses(run: Evidence, value: Value, since: int) -> list[Mention]:
    return [each for each in run.mentions.of(value) if each.step.index >= since and each.place is not Place.SOURCE]


def _is_retried(run: Evidence, uses: list[Mention]) -> bool:
    """The last call with the value failed, and the tool worked afterwards."""
    last = next(each.exchange for each in reversed(uses) if each.exchange)
    return last.failure is not None and any(
        each.call.name == last.call.name and each.step.index > last.step.index and not each.failure
        for each in run.exchanges
    )
