"""Which given identifier, date or time an agent's own may have taken the place of."""

import re
from calendar import monthrange
from datetime import date

from moot.blame.evidence import Evidence
from moot.blame.evidence.constraints import INSISTS
from moot.blame.evidence.mentions import Mention, Place
from moot.blame.evidence.orders import orders_of
from moot.blame.evidence.terms import akin, sentences
from moot.blame.evidence.values import NO_YEAR, Reading, Value, ValueKind
from moot.blame.methods.evidence.standing import is_hedged
from moot.trace import Step

TELLING_DIGITS = 3
_DAYS_OFF = 45
_RELATIVE = re.compile(
    r"\b(?:today|tomorrow|yesterday|tonight|next|last|following|previous|prior|earlier|later|end of|start of|weekend"
    r"|an? (?:day|week|month|year|fortnight|hour)|weekly|daily|monthly|every|before|after|between|within)\b",
    re.IGNORECASE,
)
_ZONE = re.compile(r"\b(?:UTC|GMT|[A-Z]{1,2}[SD]T|[CEP]E?T|(?i:time ?zone|local time|today is|it is now))\b")
_SEQUENCE = re.compile(
    r"\b(?:next|bump|increment|previous|another|new version|latest|patch|on top|follow)\b", re.IGNORECASE
)

Rival = tuple[Mention, bool]
"""The value that was given, and whether it is clearly the one meant."""


def is_near(one: str, other: str) -> bool:
    """Whether a slip of the hand turns one into the other: a character changed, added or lost, or two swapped."""
    if len(one) == len(other):
        changed = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
        return len(changed) == 1 or (len(changed) == 2 and changed[0] == changed[1][::-1])
    short, long = sorted((one, other), key=len)
    return len(long) == len(short) + 1 and any(long[:at] + long[at + 1 :] == short for at in range(len(long)))


def ends_alike(one: Value, other: Value) -> bool:
    """Whether they are a slip apart in their last five characters, which leave out a date's year."""
    return is_near(str(one.readings[0])[-5:], str(other.readings[0])[-5:])


def shape(identifier: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"[\W_]", "", identifier.lower()))


def sources_for(run: Evidence, mention: Mention, kind: ValueKind) -> list[Mention]:
    """The user's values, then the latest of the tools' and agents'. Those that no call has taken up come first."""
    asked = [each for each in reversed(run.mentions.asked) if each.step.index < mention.step.index]
    limits = [each.limit for each in run.constraints if each.limit] if mention.exchange else []
    asked = [each for each in asked[:50] if not any(map(each.value.equals, limits))]
    earlier = [each for each in run.mentions.earlier(mention.step) if each.step.kind in ("tool_result", "system")]
    return [each for each in (*asked, *earlier) if each.value.kind is kind and not each.value.equals(mention.value)]


def least_used(run: Evidence, mention: Mention, rivals: list[Mention]) -> Mention | None:
    def taken_up(rival: Mention) -> tuple[bool, bool]:
        uses = [each for each in run.mentions.of(rival.value) if each.place is not Place.SOURCE]
        same_call = [each for each in uses if each.step is mention.step and each.exchange is mention.exchange]
        return bool(same_call), any(each.exchange and each.value.field == mention.value.field for each in uses)

    return min(rivals[:8], key=taken_up, default=None)


def rival_identifier(run: Evidence, mention: Mention) -> Rival | None:
    value, sources = mention.value, sources_for(run, mention, ValueKind.ID)
    own = str(value.readings[0])
    if len(own) < TELLING_DIGITS:
        return None
    near = [each for each in sources if any(map(_is_near_reading, each.value.readings, value.readings))]
    alike = [each for each in sources if _same_form(each.value, value)]
    if not (given := least_used(run, mention, near + [each for each in alike if each not in near])):
        return None
    asked = " ".join(step.text for step in run.dialogue.requests)
    follows = bool(_SEQUENCE.search(asked)) and _is_next(given.value.text, value.text)
    return given, not follows and (given in near or "@" in own or sum(map(str.isdigit, own)) >= TELLING_DIGITS)


def _is_near_reading(one: Reading, other: Reading) -> bool:
    return is_near(str(one), str(other))


def _same_form(one: Value, other: Value) -> bool:
    if "@" in one.text and "@" in other.text:
        return bool(set(one.text.lower().split("@")) & set(other.text.lower().split("@")))
    return shape(one.text) == shape(other.text)


def _is_next(given: str, used: str) -> bool:
    pairs = zip(re.findall(r"\d{1,18}", given), re.findall(r"\d{1,18}", used), strict=False)
    return next((abs(int(a) - int(b)) == 1 for a, b in pairs if a != b), False)


def rival_date(run: Evidence, mention: Mention) -> Rival | None:
    value = mention.value
    sources = [each for each in sources_for(run, mention, value.kind) if _is_close(each.value, value)]
    if not (given := least_used(run, mention, sources)) or run.mentions.arithmetic(mention).shifts_to(value):
        return None
    asked = [each for step in run.dialogue.requests for each in sentences(step.text)]
    # A sentence that tells of something else says nothing of how this value is meant.
    around = [
        each
        for each in asked
        if given.value.text in each or len(run.dialogue.requests) > 1 or _is_open(given.step, each)
    ]
    around += given.value.after.partition(". ")[0], value.before[-20:], value.after[:12]
    zoned = value.kind is ValueKind.TIME and re.match(r"(?::[\d.]+)?(?:Z|[+-]\d\d)", value.after + given.value.after)
    relative = (
        any(map(_RELATIVE.search, around))
        or any(map(_ZONE.search, asked + around))
        or zoned
        or is_hedged(mention, given.value)
    )
    acted_on = any(each.exchange and each.exchange.acts for each in run.mentions.of(given.value))
    relative = relative or acted_on or _bounds_another_month(given.value, value)
    relative = relative or _may_be_another_event(run, mention, sources)
    return given, (not relative or _is_swapped(given.value, value)) and given.step.kind != "system"


def _may_be_another_event(run: Evidence, mention: Mention, sources: list[Mention]) -> bool:
    """It is only spoken of, has the name of none that was given, and is no slip for the only one."""
    if any(each.place is Place.ARGUMENT for each in run.mentions.of(mention.value)):
        return False
    several = any(not each.value.equals(sources[0].value) for each in sources)
    is_slip = ends_alike(mention.value, sources[0].value)
    return (several or not is_slip) and not any(akin(mention.value.name, each.value.name) for each in sources)


def _is_open(request: Step, sentence: str) -> bool:
    """Whether it asks for something."""
    return sentence.endswith("?") or any(orders_of(request, sentence)) or bool(INSISTS.search(sentence))


def _bounds_another_month(given: Value, value: Value) -> bool:
    one, other = given.readings[0], value.readings[0]
    if not (isinstance(one, date) and isinstance(other, date)) or one.month == other.month:
        return False
    return other.day in (1, monthrange(other.year, other.month)[1]) and one.day != other.day


def _is_close(given: Value, value: Value) -> bool:
    one, other = given.readings[0], value.readings[0]
    if not (isinstance(one, date) and isinstance(other, date)):
        return True
    years = one.year == other.year or NO_YEAR in (one.year, other.year)
    gap = abs((one.replace(year=NO_YEAR) - other.replace(year=NO_YEAR)).days)
    if not years:
        return gap == 0 and abs(one.year - other.year) <= 2
    return gap <= _DAYS_OFF or one.day == other.day or _is_swapped(given, value)


def _is_swapped(given: Value, value: Value) -> bool:
    one, other = given.readings[0], value.readings[0]
    return isinstance(one, date) and isinstance(other, date) and (one.month, one.day) == (other.day, other.month)
