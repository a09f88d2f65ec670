"""An agent uses a value that nobody gave, in place of one that was given."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice

from moot.blame.evidence import Evidence
from moot.blame.evidence.mentions import Mention, Place
from moot.blame.evidence.terms import akin, stems, terms
from moot.blame.evidence.tokens import Words
from moot.blame.evidence.values import NO_YEAR, Reading, Value, ValueKind, values_in
from moot.blame.methods.evidence.finding import Finding, Passage, gave, place, used
from moot.blame.methods.evidence.standing import Fate, fate, is_hedged, is_own_choice
from moot.trace import Step

_MOST_TRIED = 150
_SMALL = 100
_ID_DIGITS = 3
_DAYS_OFF = 45
_NO_COUNT = {"one", "both", "half", "pair", "couple", "twice", "double"}
_AMOUNT = stems("amount price cost total value fee fare sum charge")
_QUANTITY = stems("quantity qty count num number unit size")
_PEOPLE = stems("guest attendee passenger traveller traveler participant headcount party pax")
_VAGUE = stems("number num count value new need want now get set make use found say report per max min amount")
_WORKED_OUT = re.compile(
    r"\b(?:total\w*|sum|altogether|plus|minus|less|after|includ\w+|incl|net|gross|remain\w*|left|balance|final|average"
    r"|mean|each|per|discount\w*|difference|combined|comes? to|new|now|prorat\w+|convert\w*)\b|[=\u00d7*+]",
    re.IGNORECASE,
)
_ASKS_FOR_A_SUM = re.compile(
    r"\b(?:add|more|extra|another|plus|increase|decrease|reduce|fewer|less|each|per|split|double|half|rest"
    r"|myself|me and|and me|and I|up to|at least|at most|than|under|over"
    r"|max\w*|min(?:imum)?|within|budget|spare|round)\b",
    re.IGNORECASE,
)
_RELATIVE = re.compile(
    r"\b(?:today|tomorrow|yesterday|tonight|next|last|following|previous|prior|earlier|later|end of|start of|weekend"
    r"|(?:days?|weeks?|months?|hours?|nights?) (?:before|after)|an? (?:day|week|month|year|fortnight|hour)|weekly|daily"
    r"|monthly|every|before|after|between|within|(?<!UTC )(?-i:UTC|GMT|[A-Z]{1,2}[SD]T|[CEP]E?T)"
    r"|time ?zone|local time)\b",
    re.IGNORECASE,
)
_SEQUENCE = re.compile(r"\b(?:next|bump|increment|previous|another|new version|latest|following)\b", re.IGNORECASE)

Rival = tuple[Mention, bool]
"""The value that was given, and whether it is clearly the one meant."""


def altered_values(run: Evidence) -> Iterator[Finding]:
    for mention in islice(_candidates(run), _MOST_TRIED) if run.is_complete else ():
        if not (rival := _RIVALS[mention.value.kind](run, mention)):
            continue
        given, clear = rival
        if (outcome := fate(run, mention, given.value)) is Fate.REPAIRED or run.mentions.is_confirmed(mention):
            continue
        strong = clear and outcome is Fate.STANDS and not _says_both(run, mention, given.value)
        text = f"{gave(given.step, given.value.text)}; {used(mention)}."
        ends = Passage.of(given.step, given.value.text), Passage.of(mention.step, mention.value.text)
        if brief := _silent_brief(run, mention, given):
            left_out = f"{brief.agent}'s brief leaves that out {place(brief)}"
            text = f"{gave(given.step, given.value.text)}; {left_out}, and {used(mention)}."
            yield Finding.at(brief, "dropped_constraint", text, *ends, mention.exchange, strong=strong)
        else:
            yield Finding.at(mention.step, "altered_value", text, *ends, mention.exchange, strong=strong)


def _silent_brief(run: Evidence, mention: Mention, given: Mention) -> Step | None:
    """The brief that kept the user's value from an agent. One that nearly has the value has seen it."""
    briefs = [each for each in run.dialogue.briefs_to(mention.step) if each.step.index > given.step.index]
    if not (
        briefs and (briefs[0].step.calls or briefs[0].step.to) and given in run.mentions.asked and mention.exchange
    ):
        return None
    told = any(given.value.equals(each) for brief in briefs for each in values_in(brief.text))
    is_slip = len(given.value.text) > 2 and is_near(*(str(each.value.readings[0])[-5:] for each in (given, mention)))
    return None if told or (is_slip and not briefs[0].alone) else briefs[0].step


def is_near(one: str, other: str) -> bool:
    """Whether a slip of the hand turns one into the other: a character changed, added or lost, or two swapped."""
    if len(one) == len(other):
        changed = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
        return len(changed) == 1 or (len(changed) == 2 and changed[0] == changed[1][::-1])
    short, long = sorted((one, other), key=len)
    return len(long) == len(short) + 1 and any(long[:at] + long[at + 1 :] == short for at in range(len(long)))


def shape(identifier: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"[\W_]", "", identifier.lower()))


def _candidates(run: Evidence) -> Iterator[Mention]:
    """What agents brought in, and then small numbers, which may stand earlier in the log by chance."""
    introduced = run.mentions.introduced
    yield from (each for each in introduced if not is_own_choice(each) or _same_name(run.mentions.asked, each))
    seen = set[tuple[float, Words]]()
    new = set(introduced)
    for each in (each for step in run.dialogue.work for each in run.mentions.at[step.index]):
        if 0 < each.value.number < _SMALL and each not in new and _same_name(run.mentions.asked[:30], each):
            key = each.value.number, _label(each)
            earlier = (other for other in run.mentions.of(each.value) if other.step.index < each.step.index)
            if key not in seen and not _same_name(list(islice(earlier, 50)), each):
                yield each
            seen.add(key)


def _sources(run: Evidence, mention: Mention, kind: ValueKind) -> list[Mention]:
    """The user's values, then the latest of the tools' and agents'. Those that no call has taken up come first."""
    asked = [each for each in reversed(run.mentions.asked) if each.step.index < mention.step.index]
    limits = [each.limit for each in run.constraints if each.limit] if mention.exchange else []
    asked = [each for each in asked[:50] if not any(map(each.value.equals, limits))]
    earlier = [each for each in run.mentions.earlier(mention.step) if each.step.kind in ("tool_result", "system")]
    return [each for each in (*asked, *earlier) if each.value.kind is kind and not each.value.equals(mention.value)]


def _least_used(run: Evidence, mention: Mention, rivals: list[Mention]) -> Mention | None:
    def taken_up(rival: Mention) -> tuple[bool, bool]:
        uses = [each for each in run.mentions.of(rival.value) if each.place is not Place.SOURCE]
        same_call = [each for each in uses if each.step is mention.step and each.exchange is mention.exchange]
        return bool(same_call), any(each.exchange and each.value.field == mention.value.field for each in uses)

    return min(rivals[:8], key=taken_up, default=None)


def _says_both(run: Evidence, mention: Mention, given: Value) -> bool:
    """A value that stands beside the given one is an addition to it, and no replacement."""
    beside = run.mentions.at[mention.step.index]
    return any(each.exchange is mention.exchange and each.value.equals(given) for each in beside)


def _identifier(run: Evidence, mention: Mention) -> Rival | None:
    value, sources = mention.value, _sources(run, mention, ValueKind.ID)
    own = str(value.readings[0])
    if len(own) < _ID_DIGITS:
        return None
    near = [each for each in sources if any(map(_is_near_reading, each.value.readings, value.readings))]
    alike = [each for each in sources if _same_form(each.value, value)]
    if not (given := _least_used(run, mention, near + [each for each in alike if each not in near])):
        return None
    asked = " ".join(step.text for step in run.dialogue.requests)
    makes_one = bool(_SEQUENCE.search(asked)) and not is_near(*sorted(map(shape, (own, given.value.text))))
    follows = makes_one and _is_next(given.value.text, value.text)
    return given, not follows and (given in near or "@" in own or sum(map(str.isdigit, own)) >= _ID_DIGITS)


def _is_near_reading(one: Reading, other: Reading) -> bool:
    return is_near(str(one), str(other))


def _same_form(one: Value, other: Value) -> bool:
    if "@" in one.text and "@" in other.text:
        return bool(set(one.text.lower().split("@")) & set(other.text.lower().split("@")))
    return shape(one.text) == shape(other.text)


def _is_next(given: str, used: str) -> bool:
    pairs = zip(re.findall(r"\d{1,18}", given), re.findall(r"\d{1,18}", used), strict=False)
    return next((abs(int(a) - int(b)) == 1 for a, b in pairs if a != b), False)


def _date_or_time(run: Evidence, mention: Mention) -> Rival | None:
    value = mention.value
    sources = [each for each in _sources(run, mention, value.kind) if _is_close(each.value, value)]
    if not (given := _least_used(run, mention, sources)) or run.mentions.arithmetic(mention).shifts_to(value):
        return None
    around = [step.text for step in run.dialogue.requests] + [given.value.after, value.before[-20:], value.after[:12]]
    zoned = value.kind is ValueKind.TIME and re.match(r"(?::[\d.]+)?(?:Z|[+-]\d\d)", value.after + given.value.after)
    relative = any(map(_RELATIVE.search, around)) or zoned or is_hedged(mention, given.value)
    return given, (not relative or _is_swapped(given.value, value)) and given.step.kind != "system"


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


def _figure(run: Evidence, mention: Mention) -> Rival | None:
    value, sources = mention.value, _sources(run, mention, ValueKind.NUMBER)
    if not value.number or value.text.lower() in _NO_COUNT:
        return None
    digits = _digits(value)
    near = [each for each in sources if len(digits) >= _ID_DIGITS and is_near(_digits(each.value), digits)]
    passed = next((each for each in run.mentions.of(value) if each.place is Place.ARGUMENT), mention)
    named = _same_name(sources, mention) or _same_name(sources, passed)
    rivals = [each for each in near if each in named] or named or _unused_quantity(run, mention)
    if not rivals and mention.place is not Place.TEXT:
        rivals = [each for each in near if _is_slip(each, mention)] or _sole_amount(sources, mention)
    if not (given := _least_used(run, mention, rivals)):
        return None
    sums = run.mentions.arithmetic(mention)
    asked = given in run.mentions.asked
    dictated = (
        asked and not _ASKS_FOR_A_SUM.search(given.step.text) and sum(e in run.mentions.asked for e in rivals) == 1
    )
    if given in named + _sole_amount(sources, mention) and _is_dictated(run, mention, given.value):
        is_derived = (
            sums.respells(value) or sums.gives(value, using=given.value) or _is_split(run, mention, given.value)
        )
        return None if is_derived else (given, True)
    if value.number < _SMALL and not value.number % 1 and not value.is_money:
        return _count(run, mention, given, dictated=dictated)
    if sums.respells(value) or (sums.gives(value) and not sums.gives_anything_like(value)):
        return None
    if sums.gives(value, using=given.value):
        return None
    if not sums.may_give(value):
        return given, not is_hedged(mention, given.value)
    if not sums.gives_anything_like(value):
        return None
    plain = not _WORKED_OUT.search(f"{value.before[-40:]} {value.after[:20]} {value.field}".replace("_", " "))
    copied = given in near or (given in named and plain and (dictated or mention.place is Place.SPEECH))
    return given, copied and not is_hedged(mention, given.value) and not sums.gives(value)


def _is_dictated(run: Evidence, mention: Mention, given: Value) -> bool:
    """The caller's brief has this one figure, and leaves nothing to work out."""
    brief = next(run.dialogue.briefs_to(mention.step), None)
    if not (brief and mention.place is Place.ARGUMENT and mention.exchange and mention.exchange.acts):
        return False
    if any(each.step.kind == "tool_result" and each.value.number for each in _since(run, brief.step, mention.step)):
        return False
    figures = [each for each in values_in(brief.text) if each.kind is ValueKind.NUMBER and not each.text.isalpha()]
    is_passed = any(each.exchange and each.exchange.acts for each in run.mentions.of(given))
    is_plain = not (is_passed or _WORKED_OUT.search(brief.text))
    return is_plain and any(map(given.equals, figures)) and all(given.equals(e) or _is_passed(run, e) for e in figures)


def _is_passed(run: Evidence, value: Value) -> bool:
    return any(each.exchange for each in run.mentions.of(value))


def _since(run: Evidence, first: Step, last: Step) -> Iterator[Mention]:
    return (each for at in range(first.index + 1, last.index) for each in run.mentions.at[at])


def _count(run: Evidence, mention: Mention, given: Mention, *, dictated: bool) -> Rival | None:
    """Almost any small number can be worked out from others, so only its name can show that it is wrong."""
    value, sums = mention.value, run.mentions.arithmetic(mention)
    earlier = [each for each in run.mentions.of(value) if each.step.index < mention.step.index]
    if any(each.step.kind == "tool_result" for each in earlier):
        return (given, False) if mention.exchange and mention.exchange.acts else None
    if not earlier and sums.respells(value):
        return None
    if dictated:
        is_part = mention.exchange is not None and _is_split(run, mention, given.value)
        return (
            None
            if is_part
            else (given, not is_hedged(mention, given.value) and (mention.exchange is not None or value.number > 1))
        )
    if earlier or sums.gives(value, using=given.value):
        return None
    return given, given.step.kind == "tool_result" and not is_hedged(mention, given.value) and _is_only(
        run, given, mention
    )


def _is_split(run: Evidence, mention: Mention, whole: Value) -> bool:
    """Several calls share the quantity between them."""
    parts = (each for step in run.dialogue.work for each in run.mentions.at[step.index] if each.exchange)
    return sum(each.value.number for each in parts if each.value.field == mention.value.field) == whole.number


def _is_only(run: Evidence, given: Mention, mention: Mention) -> bool:
    """The result has one figure of that name, so this is no count of several."""
    return len(_same_name(run.mentions.at[given.step.index], mention)) == 1


def _label(mention: Mention) -> Words:
    value = mention.value
    if mention.place is Place.ARGUMENT:
        words = terms(value.field)
    else:
        words = (value.name | value.unit) if value.is_money or not value.unit else value.unit
    return (words | {"person"} if words & _PEOPLE else words) - _VAGUE


def _same_name(sources: list[Mention], mention: Mention) -> list[Mention]:
    label = _label(mention)
    if not label or mention.value.kind is not ValueKind.NUMBER:
        return []
    scored = [(len(akin(label, _label(each))), each) for each in sources if each.value.kind is ValueKind.NUMBER]
    best = max((score for score, _ in scored), default=0)
    return [each for score, each in scored if score == best > 0]


def _unused_quantity(run: Evidence, mention: Mention) -> list[Mention]:
    """For an argument called no more than "quantity": the one count of the user's that reaches no call."""
    if mention.place is not Place.ARGUMENT or not terms(mention.value.field) & _QUANTITY:
        return []
    counts = [each for each in run.mentions.asked[:30] if each.value.number > 1 and not each.value.is_money]
    unused = [each for each in counts if not any(other.exchange for other in run.mentions.of(each.value))]
    return unused if len(unused) == 1 and unused[0].step.index < mention.step.index else []


def _is_slip(given: Mention, mention: Mention) -> bool:
    """Long enough, or alike enough in kind, that the likeness is no chance."""
    return len(_digits(mention.value)) > _ID_DIGITS or (_is_amount(given) and _is_amount(mention))


def _sole_amount(sources: list[Mention], mention: Mention) -> list[Mention]:
    amounts = [each for each in sources if _is_amount(each)]
    return amounts if _is_amount(mention) and len({each.value.number for each in amounts}) == 1 else []


def _is_amount(mention: Mention) -> bool:
    return mention.value.is_money or bool(mention.value.name & _AMOUNT)


def _digits(value: Value) -> str:
    return f"{value.number:.4f}".rstrip("0").replace(".", "")


_RIVALS = {
    ValueKind.ID: _identifier,
    ValueKind.DATE: _date_or_time,
    ValueKind.TIME: _date_or_time,
    ValueKind.NUMBER: _figure,
}
