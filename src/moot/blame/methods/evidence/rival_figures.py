"""Which given figure an agent's own may have taken the place of, where it was not worked out."""

import re
from collections.abc import Iterator

from moot.blame.evidence import Evidence
from moot.blame.evidence.arithmetic import RATE
from moot.blame.evidence.mentions import Mention, Place
from moot.blame.evidence.terms import akin, stems, terms
from moot.blame.evidence.tokens import Words, ends
from moot.blame.evidence.values import Value, ValueKind, values_in
from moot.blame.methods.evidence.rivals import TELLING_DIGITS, Rival, is_near, least_used, sources_for
from moot.blame.methods.evidence.standing import is_hedged
from moot.trace import Step

SMALL = 100
_LIKE_SIZE = 2.5
_NO_COUNT = {"one", "both", "half", "pair", "couple", "twice", "double"}
_AMOUNT = stems("amount price cost total value fee fare sum charge")
_QUANTITY = stems("quantity qty count num number unit size")
_PEOPLE = stems("guest attendee passenger traveller traveler participant headcount party pax")
_ANY_MEASURE = _AMOUNT | _QUANTITY | stems("duration length usd eur gbp cent")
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


def rival_figure(run: Evidence, mention: Mention) -> Rival | None:
    if not (rival := _rival(run, mention)):
        return None
    given, clear = rival
    return given, clear and _can_replace(run, mention, given)


def _can_replace(run: Evidence, mention: Mention, given: Mention) -> bool:
    """A wrong figure looks like the right one, or is about its size. Any other is mostly of something else.

    An argument may be of any size, if its name says no more than the given figure's text does.
    """
    value = mention.value
    arguments = [each for each in run.mentions.of(value) if each.place is Place.ARGUMENT]
    is_slip = value.number >= 10 and is_near(_digits(value), _digits(given.value))
    if _is_count(value) and not (arguments or is_slip):
        return False  # Talk is full of counts of a part, or of another thing.
    sizes = sorted((abs(value.number), abs(given.value.number)))
    if _has_near_digits(given.value, value) or sizes[1] <= _LIKE_SIZE * sizes[0]:
        return True
    names = (label_of(each) - _ANY_MEASURE for each in arguments)
    known = terms(ends(given.step.text)) | label_of(given)
    return any(akin(name, known) == name for name in names)


def _rival(run: Evidence, mention: Mention) -> Rival | None:
    value = mention.value
    if not value.number or value.text.lower() in _NO_COUNT:
        return None
    sources = sources_for(run, mention, ValueKind.NUMBER)
    if "%" in value.unit:  # A share of a large figure has its name, and does not stand in its place.
        sources = [each for each in sources if each.value.number <= SMALL or "%" in each.value.unit]
    near = [each for each in sources if _has_near_digits(each.value, value)]
    passed = next((each for each in run.mentions.of(value) if each.place is Place.ARGUMENT), mention)
    named = (
        _price_of_row(run, sources, mention)
        or same_name(sources, mention)
        or same_name(sources, passed)
        or _named_nearby(sources, mention)
    )
    named = named or [each for each in near if each.value.name & value.name]
    rivals = [each for each in near if each in named] or named or _unused_quantity(run, mention)
    if not rivals and mention.place is not Place.TEXT:
        rivals = [each for each in near if _is_slip(each, mention)] or _sole_amount(sources, mention)
    if not (given := least_used(run, mention, rivals)):
        return None
    if given in named + _sole_amount(sources, mention) and _is_dictated(run, mention, given.value):
        sums = run.mentions.arithmetic(mention)
        derived = sums.respells(value) or sums.gives(value, using=given.value) or _is_split(run, mention, given.value)
        return None if derived else (given, True)
    asked = [each for each in rivals if each in run.mentions.asked]
    dictated = asked == [given] and not _ASKS_FOR_A_SUM.search(given.step.text)
    if _is_count(value):
        return _count(run, mention, given, dictated=dictated)
    is_quoted = given in named and (dictated or mention.place is Place.SPEECH) and _is_plain(value, given.value)
    return _measure(run, mention, given, copied=given in near or is_quoted)


def _is_count(value: Value) -> bool:
    return value.number < SMALL and not value.number % 1 and not value.is_money


def _phrase_after(value: Value) -> str:
    return re.split(r"[\d.,;\n]", value.after)[0]


def _has_near_digits(given: Value, value: Value) -> bool:
    """A digit more or fewer counts only between whole numbers: 4.95 is not near 49.59."""
    one, other = _digits(given), _digits(value)
    if given.number % 1 and not value.number % 1 and len(other) > TELLING_DIGITS + 1:
        whole = f"{given.number:.0f}"  # A long figure is mostly quoted without its cents.
        return len(whole) == len(other) and is_near(whole, other)
    comparable = len(one) == len(other) or not (given.number % 1 or value.number % 1)
    return comparable and len(other) >= TELLING_DIGITS and is_near(one, other)


def _is_plain(value: Value, given: Value) -> bool:
    """No word says that it was worked out, and it is no multiple of a rate."""
    after = max(value.after[:20], _phrase_after(value), key=len)
    around = f"{value.before[-40:]} {after} {value.field}".replace("_", " ")
    return not _WORKED_OUT.search(around) and bool(RATE.match(given.after)) <= bool(RATE.match(value.after))


def _measure(run: Evidence, mention: Mention, given: Mention, *, copied: bool) -> Rival | None:
    """Among many numbers, arithmetic reaches almost any figure. Then only signs that it was `copied` tell."""
    value, sums = mention.value, run.mentions.arithmetic(mention)
    if (
        sums.respells(value)
        or sums.gives(value, using=given.value)
        or sums.singles_out(value)
        or sums.gives_rate(value)
    ):
        return None
    firm = not is_hedged(mention, given.value)
    if not (sums.gives(value) or sums.may_give(value)):
        return given, firm
    return (given, copied and firm and not sums.gives(value)) if sums.gives_anything_like(value) else None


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
    if given.value.number > SMALL * value.number:
        return None  # That is a code, or a figure of another order, which only shares its name.
    earlier = [each for each in run.mentions.of(value) if each.step.index < mention.step.index]
    if any(each.step.kind == "tool_result" for each in earlier):
        return (given, False) if mention.exchange and mention.exchange.acts else None
    if not earlier and sums.respells(value):
        return None
    if not mention.exchange and not _is_plain(value, given.value) and sums.gives(value, using=given.value):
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
    is_plain = given.step.kind == "tool_result" and not is_hedged(mention, given.value)
    return given, is_plain and not RATE.match(given.value.after) and _is_only(run, given)


def _is_split(run: Evidence, mention: Mention, whole: Value) -> bool:
    """Several calls share the quantity between them."""
    parts = (each for step in run.dialogue.work for each in run.mentions.at[step.index] if each.exchange)
    return sum(each.value.number for each in parts if each.value.field == mention.value.field) == whole.number


def _is_only(run: Evidence, given: Mention) -> bool:
    """The result has one figure of that name, so this is no count of several."""
    return sum(each.value.name == given.value.name for each in run.mentions.at[given.step.index]) == 1


def label_of(mention: Mention) -> Words:
    value = mention.value
    if mention.place is Place.ARGUMENT:
        words = terms(value.field)
    else:
        words = (value.name | value.unit) if value.is_money or not value.unit else value.unit
    return (words | {"person"} if words & _PEOPLE else words) - _VAGUE


def same_name(sources: list[Mention], mention: Mention) -> list[Mention]:
    label = label_of(mention)
    if not label or mention.value.kind is not ValueKind.NUMBER:
        return []
    scored = [(len(akin(label, label_of(each))), each) for each in sources if each.value.kind is ValueKind.NUMBER]
    best = max((score for score, _ in scored), default=0)
    return [each for score, each in scored if score == best > 0]


def _price_of_row(run: Evidence, sources: list[Mention], mention: Mention) -> list[Mention]:
    """For an amount that is said of one row of a result: that row's own."""
    if mention.place is not Place.SPEECH or not mention.value.is_money:
        return []
    for table in run.records.before(mention.step):
        if row := table.picked_in(run.dialogue.said(mention.step)):
            prices = [value for key, value in row.fields if terms(key) & (_AMOUNT | stems("rate"))]
            return [each for each in sources if each.step is table.result and each.value.number in prices]
    return []


def _named_nearby(sources: list[Mention], mention: Mention) -> list[Mention]:
    """The figures of a result whose whole name follows the value: "37 on hand" for `on_hand`."""
    words = terms(_phrase_after(mention.value)) if mention.place is Place.SPEECH else frozenset()
    results = (each for each in sources if each.step.kind == "tool_result")
    return [each for each in results if each.value.name - _VAGUE and each.value.name <= words]


def _unused_quantity(run: Evidence, mention: Mention) -> list[Mention]:
    """For an argument called no more than "quantity": the one count of the user's that reaches no call."""
    if mention.place is not Place.ARGUMENT or not terms(mention.value.field) & _QUANTITY:
        return []
    counts = [each for each in run.mentions.asked[:30] if each.value.number > 1 and not each.value.is_money]
    unused = [each for each in counts if not any(other.exchange for other in run.mentions.of(each.value))]
    return unused if len(unused) == 1 and unused[0].step.index < mention.step.index else []


def _is_slip(given: Mention, mention: Mention) -> bool:
    """Long enough, or alike enough in kind, that the likeness is no chance."""
    return len(_digits(mention.value)) > TELLING_DIGITS or (_is_amount(given) and _is_amount(mention))


def _sole_amount(sources: list[Mention], mention: Mention) -> list[Mention]:
    amounts = [each for each in sources if _is_amount(each)]
    return amounts if _is_amount(mention) and len({each.value.number for each in amounts}) == 1 else []


def _is_amount(mention: Mention) -> bool:
    return mention.value.is_money or bool(mention.value.name & _AMOUNT)


def _digits(value: Value) -> str:
    return f"{value.number:.4f}".rstrip("0").replace(".", "")
