"""Where a call, or the row that it picks, goes against one of the user's conditions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from moot.blame.evidence import Evidence
from moot.blame.evidence.constraints import Constraint
from moot.blame.evidence.exchanges import Exchange, Field, fields_of
from moot.blame.evidence.records import Record, Table
from moot.blame.evidence.terms import FILLER, akin, pieces, stem, stems, terms
from moot.blame.evidence.tokens import Words
from moot.blame.evidence.values import NO_YEAR, Reading, Value, ValueKind, values_in
from moot.blame.evidence.verbs import CHANGES, alike
from moot.trace import Step

_MOST_FIELDS = 40
_SHORT = 4
_NEGATIVE = {"no", "non", "not", "free", "without", "exclude", "excluded", "avoid", "skip", "except", "ignore"}
_NEGATIVE |= {"keep", "remove", "omit", "exclusions", "preserve", "protect"}
_REMARK = stems(
    "note reason comment message description summary subject body title text query allergy allergen restriction"
)
_TURNS_OFF = stems(
    "off disable omit remove drop stop hide cancel opt pause suspend mute waive free optional unnecessary"
)
_GETS_RID = alike("cancel") | stems("return refund exchange disable")
_UNWANTED = stems("want need like use")
_QUANTITY = stems("qty quantity count")
_SWITCH = stems("is has num count send include allow require")
_ANY_CHANGE = stems("use touch change modify edit alter include put go pick choose take want need add make do")
_PRICE = stems("price cost amount total fare rate budget charge usd eur gbp")
_LEAST = re.compile(r"\b(?:cheapest|least expensive|lowest[ -](?:price|cost|fare|bid|quote))", re.IGNORECASE)
_DEGREES = stems("low medium normal high small large")
_OPPOSITES = [
    [stems(each) for each in group.split(",")]
    for group in (
        "monday,tuesday,wednesday,thursday,friday,saturday,sunday",
        "morning,afternoon,evening",
        "daily,weekly,monthly,yearly annual",
        "low,medium normal,high urgent",
        "small,medium,large",
        "public,private",
        "internal,external",
        "ascending asc,descending desc",
        "staging,production prod",
        "express expedited overnight,standard",
        "usd dollar,eur euro,gbp pound,chf,jpy yen",
        "english en,french fr,german de,spanish es,italian",
    )
]


@dataclass(frozen=True)
class Deed:
    """A call, or a final answer, with the row of an earlier result that it picks."""

    step: Step
    call: Exchange | None
    table: Table | None
    row: Record | None
    also: tuple[Field, ...] = ()
    """The fields of other rows that it names, as an exchange does."""

    @property
    def arguments(self) -> list[Field]:
        return self.call.arguments[:_MOST_FIELDS] if self.call else []

    @property
    def outcome(self) -> list[Field]:
        """What a change's result says it did, which shows the defaults."""
        data = self.call.data if self.call and self.call.acts else None
        items = data.items() if isinstance(data, dict) else ()
        return [(str(key), value) for key, value in items if not isinstance(value, dict | list)][:_MOST_FIELDS]

    @property
    def picked(self) -> list[Field]:
        return self.row.fields[:_MOST_FIELDS] if self.row else []

    @cached_property
    def fields(self) -> list[tuple[str, object, bool]]:
        """Each with whether it belongs to the picked row."""
        parts = (self.arguments, False), (self.picked, True), (self.outcome, False)
        return [(key, value, by_pick) for fields, by_pick in parts for key, value in fields]

    @cached_property
    def words(self) -> Words:
        """What it has: its values, and the keys that are true."""
        every = [*self.arguments, *self.picked, *self.also, *self.outcome]
        return terms(" ".join(f"{key if value is True else ''} {value}"[:200] for key, value in every))


class Breach(NamedTuple):
    key: str
    value: object
    clear: bool = True
    """False where the value may be the tool's own word for what was asked."""
    by_pick: bool = False
    wanted: Words = frozenset()
    """The very words of the condition that it goes against, where those are known."""


def breach_of(run: Evidence, constraint: Constraint, deed: Deed) -> Breach | None:
    if constraint.limit:
        return _past_limit(constraint, constraint.limit, deed)
    if constraint.forbids:
        return next(_forbidden(constraint, deed), None)
    return next(_otherwise(run, constraint, deed), None) or _not_the_cheapest(constraint, deed)


def is_word(value: object) -> bool:
    """Whether it looks like one of a tool's fixed choices."""
    return isinstance(value, str) and re.fullmatch(r"[A-Za-z]{2,20}(?:[ _-][A-Za-z]{1,20}){0,2}", value) is not None


def _forbidden(constraint: Constraint, deed: Deed) -> Iterator[Breach]:
    call, verb = deed.call, constraint.verb
    if call and (not call.acts or _NEGATIVE.intersection(pieces(call.call.name))):
        return
    if call and call.terms & _GETS_RID and verb in _UNWANTED:
        return
    does_it = bool(call and (akin([verb], call.terms) or alike(verb) & call.terms))
    for key, value, by_pick in deed.fields:
        if _NEGATIVE.intersection(pieces(f"{key} {value}"[:200])) or terms(key) & _REMARK:
            continue
        if isinstance(value, bool | int | float):
            hit = _switches_on(constraint, key, value)
        else:
            hit = (not verb or verb in _ANY_CHANGE or does_it) and _names(constraint, key, str(value), call)
        if hit:
            yield Breach(key, value, by_pick=by_pick)
    if call and (clear := _is_ruled_out(constraint, call, does_it=does_it)) is not None:
        yield Breach("", "", clear)


def _switches_on(constraint: Constraint, key: str, value: float) -> bool:
    about = terms(key) - _SWITCH
    return bool(value and akin(about, constraint.terms)) and (about <= constraint.terms or isinstance(value, bool))


def _names(constraint: Constraint, key: str, text: str, call: Exchange | None) -> bool:
    """Whether an argument is the thing that was ruled out. A command that only reads it does not touch it."""
    if call and text == call.command:
        if constraint.verb in _ANY_CHANGE - stems("use"):
            return False
    elif text.count(" ") >= _SHORT:
        return False
    if named := constraint.named:
        return any(each.equals(other) for each in values_in(text) for other in named)
    words, things = terms(text), constraint.terms - {constraint.verb}
    if words < things and words <= terms(" ".join(re.findall(r"\b\w+ed (\w+)", constraint.text))):
        return False  # "No expired coupons" does not rule out coupons.
    return bool(words & things) and (things <= words | terms(key) or words <= things or "/" in text)


def _is_ruled_out(constraint: Constraint, call: Exchange, *, does_it: bool) -> bool | None:
    """Whether the tool itself was forbidden. False where it may have been, only for something else."""
    verb, things = constraint.verb, constraint.terms - {constraint.verb}
    if constraint.named or not constraint.terms:
        return None
    if things <= call.terms | terms(str(call.arguments)) and does_it and verb in constraint.terms:
        return True
    if constraint.terms <= call.terms:
        return True
    if does_it and verb in constraint.terms & alike("send"):
        # The log seldom says whose address it is, so this is clear only if no message at all was asked for.
        return not (terms(constraint.request.text) - terms(constraint.text)) & alike("send")
    return None


def _otherwise(run: Evidence, constraint: Constraint, deed: Deed) -> Iterator[Breach]:
    asked, missing = terms(constraint.request.text), constraint.terms - deed.words
    doing = CHANGES | (deed.call.terms if deed.call else frozenset())
    for key, value, by_pick in deed.fields:
        about = terms(key) - _SWITCH
        if value is False:
            if _switches_off(constraint, key, doing):
                opening = {stem(word) for word in pieces(constraint.text)[:1]}
                yield Breach(key, value, not constraint.describes, by_pick, about - opening)
        elif _is_other_name(run, constraint, value):
            yield Breach(key, value, constraint.insists, by_pick)
        elif is_word(value) and not terms(key) & _REMARK:
            words, is_choice = terms(str(value)), (key, value) in deed.arguments and not constraint.describes
            is_named = not constraint.terms & _DEGREES or akin(about, constraint.terms) or len(constraint.terms) <= 2
            opposite = _opposite(missing - _describing(constraint), words - asked) if is_named else frozenset[str]()
            if opposite or _negates(str(value), constraint):
                yield Breach(key, value, not constraint.describes, by_pick, opposite)
            elif akin(words, asked):
                continue
            elif by_pick and (fitting := _in_another_row(deed, key, missing)):
                yield Breach(key, value, not constraint.describes, by_pick, fitting)
            elif is_choice and (clear := _is_other_choice(run, constraint, deed, about, words)) is not None:
                yield Breach(key, value, clear)


def _switches_off(constraint: Constraint, key: str, doing: Words) -> bool:
    """The user asked for it. "Turn off alerts" names it too, and wants it off."""
    about = terms(key) - _SWITCH
    # The "free" of "gluten free" or "free parking" is part of the wish, where the user has it too.
    negative = _NEGATIVE.intersection(pieces(key)) - ({"free"} & {*pieces(constraint.text)})
    is_negative = negative or (terms(constraint.text) - about) & _TURNS_OFF
    return about <= constraint.terms and bool(about - doing) and not is_negative


def _is_other_name(run: Evidence, constraint: Constraint, given: object) -> bool:
    """It has the build of a name that the user gave and no call took up, as us-east-1 has that of eu-west-1."""
    for wanted in constraint.named if isinstance(given, str) and len(given) <= _MOST_FIELDS else ():
        build = {re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", text)) for text in (wanted.text, str(given))}
        if len(build) == 1 and build.pop().count("a") > 1 and str(given) not in constraint.request.text:
            return not any(each.exchange for each in run.mentions.of(wanted))
    return False


def _is_other_choice(run: Evidence, constraint: Constraint, deed: Deed, about: Words, words: Words) -> bool | None:
    """The user said which, and the call has another word. That is clear if a tool has listed both."""
    wanted = _qualifiers(constraint.text, about)
    if not wanted and constraint.insists and akin(about, constraint.terms) and len(constraint.terms) <= _SHORT:
        wanted = constraint.terms - akin(constraint.terms, about)
    if not wanted or akin(wanted, deed.words):
        return None
    if not words <= _listed_by_tools(run, deed.step):
        return False
    return _are_choices(run, deed.step, wanted, words) or None


def _describing(constraint: Constraint) -> Words:
    """Words that say what the user has, and not what they want: "this French note", "a 200 USD invoice"."""
    return terms(" ".join(re.findall(r"(?:\d|\b(?:this|that|my|our)) (\w+)", constraint.text)))


def _opposite(wanted: Words, got: Words) -> Words:
    """The words for a wanted thing that excludes one that was got."""
    for group in _OPPOSITES:
        if any(each & got and not each & wanted for each in group):
            return frozenset[str]().union(*(each for each in group if each & wanted and not each & got))
    return frozenset()


def _negates(value: str, constraint: Constraint) -> bool:
    first, *rest = pieces(value)
    return (
        first in ("non", "no", "not")
        and bool(rest)
        and {*map(stem, rest)} <= constraint.terms
        and first not in pieces(constraint.text)
    )


def _in_another_row(deed: Deed, key: str, wanted: Words) -> Words:
    """The wanted words that another row has in this field."""
    values = (value for row in (deed.table.rows if deed.table else ()) for name, value in row.fields if name == key)
    options = (terms(str(value)) for value in values if is_word(value))
    return next((words for words in options if words and words <= wanted), frozenset())


def _qualifiers(text: str, about: frozenset[str]) -> frozenset[str]:
    """The word that says which: "aisle" in "an aisle seat", or in "set the seat to aisle"."""
    words = pieces(text)
    for at, word in enumerate(words):
        if akin([stem(word)], about):
            before, after = words[max(0, at - 1) : at], words[at + 1 : at + 3]
            options = before + (after[1:] if after[:1] in (["to"], ["is"], ["as"], ["of"]) else [])
            if found := [stem(each) for each in options if stem(each) not in FILLER | CHANGES | about]:
                return frozenset(found[:1])
    return frozenset()


def _listed_by_tools(run: Evidence, step: Step) -> frozenset[str]:
    results = [
        e.result
        for e in run.exchanges
        if e.result and e.result.index < step.index and e.result.index not in run.dialogue.relays
    ]
    return frozenset[str]().union(*(terms(result.text) for result in results[-10:]))


def _are_choices(run: Evidence, step: Step, one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether a tool gave both under one key."""
    for call in [each for each in run.exchanges if each.step.index < step.index][-10:]:
        words = [(key, terms(str(value))) for key, value in fields_of(call.data) if is_word(value)]
        if {key for key, each in words if one <= each} & {key for key, each in words if each == other}:
            return True
    return False


def _past_limit(constraint: Constraint, limit: Value, deed: Deed) -> Breach | None:
    """Every field that the limit may be about must be past it, as the log does not say which is meant."""
    if deed.call and not deed.call.acts:
        return None
    found = [
        (Breach(key, given, by_pick=by_pick), value.readings[0])
        for key, given, by_pick in sorted(deed.fields, key=lambda each: not each[2])
        if not isinstance(given, bool) and len(str(given)) <= _MOST_FIELDS
        for value in values_in(str(given), key)
        if value.kind is limit.kind and _measures(key, value, limit, constraint)
    ]
    per_unit = re.search(r"\b(?:per|each|apiece|an? (?:night|day|month|person|head|unit))\b|/", constraint.text)
    totals = [each for each in found if terms(each[0].key) & stems("total amount")]
    is_several = any(terms(key) & _QUANTITY and value != 1 for key, value in deed.arguments)
    each_one = per_unit or (is_several and deed.row and not terms(constraint.text) & stems("total budget spend all"))
    if limit.kind is ValueKind.NUMBER:
        found = [each for each in found if each not in totals] if each_one else totals or found
    else:
        found = [each for each in found if akin(terms(each[0].key), constraint.terms)] or found
    if found and all(_is_past(reading, limit, is_upper=constraint.is_upper) for _, reading in found):
        return found[0][0]
    return None


def _measures(key: str, value: Value, limit: Value, constraint: Constraint) -> bool:
    about = terms(key) | value.unit
    if limit.kind is not ValueKind.NUMBER:
        return not about & stems("created updated timestamp issued")
    if limit.is_money or constraint.terms & stems("budget spend cost price"):
        return (value.is_money or bool(about & _PRICE)) and "cent" not in about
    if "%" in limit.unit:
        return bool(akin(about, constraint.terms | stems("% percent pct")))
    return bool(akin(about, {each for each in limit.unit if len(each) > 1} or constraint.terms))


def _is_past(reading: Reading, limit: Value, *, is_upper: bool) -> bool:
    def order(each: Reading) -> tuple[float, str]:
        if isinstance(each, date):
            has_years = isinstance(reading, date) and all(
                isinstance(x, date) and x.year != NO_YEAR for x in (reading, *limit.readings)
            )
            return each.year * has_years, f"{each:%m%d}"
        return (each, "") if isinstance(each, float) else (0, each)

    bounds = [
        each for each in limit.readings[: 1 if limit.kind is ValueKind.NUMBER else None] if type(each) is type(reading)
    ]
    return all(order(reading) > order(each) if is_upper else order(reading) < order(each) for each in bounds)


def _not_the_cheapest(constraint: Constraint, deed: Deed) -> Breach | None:
    """Clear only where a cheaper row differs in nothing else but its name."""
    if not (deed.row and deed.table and _LEAST.search(constraint.text)):
        return None
    own = dict(deed.row.fields)
    key = next((key for key, value in own.items() if terms(key) & _PRICE and isinstance(value, int | float)), None)
    if key is None:
        return None
    rows = [dict(row.fields) for row in deed.table.rows]
    cheaper = [row for row in rows if isinstance(price := row.get(key), int | float) and price < float(str(own[key]))]
    differences = [
        [name for name in own if name != key and row.get(name) != own[name] and str(own[name]) not in deed.row.names]
        for row in cheaper
    ]
    return Breach(key, own[key], clear=not all(differences), by_pick=True) if cheaper else None
