"""The numbers, dates, times and identifiers in a text, each in one form however it is spelled."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import cached_property

from moot.blame.evidence.terms import FILLER, pieces, stem, terms
from moot.blame.evidence.tokens import Words

YEARS = range(1900, 2100)
NO_YEAR = 4
"""The year of a date that names none. It is a leap year."""

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\b"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DAYS = rf"{_DAY}(?:\ ?(?:[-\u2013]|to|and|until|through)\ ?(?:the\ )?{_DAY})?"
_SPELLED = (
    {
        word: float(number)
        for number, word in enumerate(
            "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "  # noqa: SIM905
            "eighteen nineteen twenty".split(),
            2,
        )
    }
    | {"thirty": 30.0, "forty": 40.0, "fifty": 50.0, "sixty": 60.0, "seventy": 70.0, "eighty": 80.0, "ninety": 90.0}
    | {"one": 1.0, "half": 0.5, "both": 2.0, "pair": 2.0, "couple": 2.0, "twice": 2.0, "double": 2.0}
)
_SCALES = {"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_NUMBER_WORD = "|".join([*_SPELLED, "dozen", "hundred", "thousand"])
_VALUE = re.compile(
    rf"""(?<![a-z0-9])(?=[a-z0-9])(?:
      (?P<address>https?://[^\s"')\]]{{1,500}})
    | (?P<mail>(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]{{1,64}}(?:\.[\w-]{{1,64}}){{1,5}})
    | (?P<iso>\d{{4}}[-/]\d\d?[-/]\d\d?)(?!\d)(?:T(?P<then>\d\d:\d\d)(?::[\d.]{{2,12}})?(?:Z|[+-]\d\d:?\d\d)?)?
    | (?P<slashed>\d\d?[/.-]\d\d?[/.-](?:19|20)\d\d|\d\d?/\d\d?/\d\d)(?!\d)
    | (?P<written>(?:{_DAYS}[ -](?:of\ )?{_MONTH}|{_MONTH}\.?\ (?:the\ )?{_DAYS}(?![\d:]|\.\d))
        (?:,?[ -](?:19|20)\d\d\b)?)
    | (?P<time>\d\d?(?:[:.]\d\d)?\ ?[ap]\.?m\b|\d\d?:\d\d(?::\d\d)?(?!\d)|noon\b|midday\b|midnight\b)
    | (?P<number>(?:\d{{1,3}}(?:[,.'\u00a0\u202f]\d{{3}}){{1,5}}(?:[.,]\d{{1,2}})?|\d{{1,18}}(?:[.,]\d{{1,18}})?)
        (?!\d|\.\d|(?<=\d{{3}})-\d{{3}}))
        (?:\ ?(?P<scale>thousand|million|billion|bn|dozen|hundred)\b|(?P<glued>(?-i:[a-z]{{1,4}}|[KMGT]B?|[A-Z]{{3}})))?
        (?![a-z0-9_])
    | (?P<id>(?<![_.])(?=[a-z_-]{{0,40}}\d)[a-z0-9]{{1,64}}(?:(?:[-_]|\.(?=\d))[a-z0-9]{{1,64}}){{0,8}})
    | (?P<spelled>(?:{_NUMBER_WORD})(?:(?:[ -]|(?<=hundred)\ and\ )(?:{_NUMBER_WORD})){{0,5}})\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_OPENINGS = "|".join(sorted({word[:3] for word in (*_MONTHS, *_NUMBER_WORD.split("|"), "noon", "midday")}))
_START = re.compile(
    rf"(?<![a-z0-9])(?=[a-z_.+-]{{0,64}}+[\d@:]|{_OPENINGS})[a-z0-9]",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"\\(?:[nrt]|u[0-9a-f]{4})")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}){1,4}(?!\d)")
_GROUPED = re.compile(r"[1-9]\d?(?:,\d{3}){2,}")
_DIGITS = re.compile(r"\d+")
# These two read backwards from a value.
_KEY = re.compile(r"""-?[$€£¥]?\s?["'*]{0,2}\\?\[?\s?[:=]\s?["'*]{0,2}\\?([\w -]{0,40}[A-Za-z_])""")
_CLAUSE = re.compile(r"[^\d.;:!?\n{}\[\]]*")
_UNIT = re.compile(r"[ -]?(%|[^\W\d_]+)(?: ([^\W\d_]+))?")
_MONEY = re.compile(r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|jpy|cad|aud|inr|sek|dollars?|euros?|pounds?)\b", re.IGNORECASE)
_TAG = re.compile(r"<([\w-]+)[^<>]*>\W?\Z")
_LINE, _TABLE = 300, 4000
_NEAR = 60
_LABEL_WORDS = 3
_NOON = 12


class ValueKind(Enum):
    NUMBER = "figure"
    DATE = "date"
    TIME = "time"
    ID = "identifier"


Reading = float | date | str
"""A number, a date, a time as `HH:MM`, or an identifier's letters and digits."""


@dataclass(frozen=True, eq=False)
class Value:
    kind: ValueKind
    readings: tuple[Reading, ...]
    """The likeliest first. `03/04/2027` and `1.250` each have two."""
    within: str
    start: int
    end: int
    field: str = ""
    """The argument that holds it."""

    @property
    def text(self) -> str:
        return self.within[self.start : self.end]

    @cached_property
    def number(self) -> float:
        return first if isinstance(first := self.readings[0], float) else 0.0

    @property
    def before(self) -> str:
        return self.within[max(0, self.start - _NEAR) : self.start]

    @property
    def after(self) -> str:
        return self.within[self.end : self.end + _NEAR]

    @cached_property
    def name(self) -> Words:
        """What it is called: its key, else the few words that lead up to it, else its argument."""
        backwards = self.before[::-1]
        if heading := _heading(self.within, self.start):
            return terms(heading)
        if key := _KEY.match(backwards):
            return terms(" ".join(key[1][::-1].split()[-_LABEL_WORDS:]))
        clause = _MONEY.sub("", found[0][::-1]) if (found := _CLAUSE.match(backwards)) else ""
        words = [each for each in map(stem, pieces(clause)) if each not in FILLER]
        return frozenset(words[-_LABEL_WORDS:]) or terms(self.field)

    @cached_property
    def unit(self) -> Words:
        """What it counts: the one or two words straight after it."""
        found = _UNIT.match(self.after)
        if not found or stem(found[1]) in FILLER or _MONEY.match(found[1]):
            return frozenset()
        return frozenset(stem(word) for word in found.groups() if word) - FILLER

    @cached_property
    def is_money(self) -> bool:
        return bool(_MONEY.search(self.before[-4:]) or _MONEY.match(self.after.lstrip()))

    @cached_property
    def _is_one_number(self) -> bool:
        """`2,450,300` may be a list where a tool gives it, but an earlier 2 is no source for it."""
        if len(self.readings) == 1 or not _GROUPED.fullmatch(self.text):
            return False
        in_a_row = self.before.endswith(",") or re.match(r",\S", self.after)
        return not in_a_row

    def equals(self, other: "Value") -> bool:
        return not set(self.sought()).isdisjoint(other.given())

    def given(self) -> Iterator[Reading]:
        """Every reading that this value is a source for."""
        for reading in self.readings:
            yield reading
            if isinstance(reading, date):
                yield from (f"{reading:%m-%d}", f"{reading:%Y%m%d}", float(f"{reading:%Y%m%d}"), float(reading.year))
        if self.kind is ValueKind.ID:
            runs = _DIGITS.findall(self.text)
            yield from (float(run) for run in (*runs, "".join(runs)) if 2 < len(run) < 19)

    def sought(self) -> Iterator[Reading]:
        """The readings of which any, given earlier, is a source for this value."""
        for reading in self.readings[:1] if self._is_one_number else self.readings:
            yield reading
            if isinstance(reading, date):
                yield f"{reading:%m-%d}" if reading.year == NO_YEAR else reading.replace(year=NO_YEAR)


def values_in(text: str, field: str = "") -> Iterator[Value]:
    plain = _ESCAPE.sub(lambda escape: " " * len(escape[0]), text) if "\\" in text else text
    for found in _matches(plain):
        if found["address"]:
            inner = found["address"].partition("://")[2].replace("/", " ")
            yield from values_in(inner, field or "url")
            continue
        with suppress(ValueError, OverflowError):  # It has the form of a date or a number, and is none.
            for kind, readings, group in _read(found):
                if readings:
                    yield Value(kind, readings, plain, *found.span(group), field)


def _heading(text: str, at: int) -> str:
    """The name of a place's element, or of its column in a table."""
    if tag := _TAG.search(text[max(0, at - _NEAR) : at]):
        return tag[1]
    if not (start := text.rfind("\n", max(0, at - _LINE), at) + 1):
        return ""
    row = text[start : start + _LINE].partition("\n")[0]
    above = text[max(0, start - _TABLE) : start - 1].split("\n")[::-1]
    for mark in "|\t,;":
        if marks := row.count(mark):
            counts = [line.count(mark) for line in above]
            rows = next((number for number, count in enumerate(counts) if count != marks), len(counts))
            if rows and not _DIGITS.search(above[rows - 1]):
                return above[rows - 1].split(mark)[row.count(mark, 0, at - start)]
    return ""


def _matches(text: str) -> Iterator[re.Match[str]]:
    """As `_VALUE.finditer`, which is slow to fail, but tried only at words that may start a value."""
    end = 0
    for start in _START.finditer(text):
        if start.start() >= end and (found := _VALUE.match(text, start.start())):
            end = found.end()
            yield found


def spaced_numbers(text: str) -> Iterator[float]:
    """`12 500` may be one number or two, so it is a source for either."""
    return (float(found.replace(" ", "")) for found in _SPACED.findall(text))


def _read(found: re.Match[str]) -> Iterator[tuple[ValueKind, tuple[Reading, ...], str | int]]:
    if text := found["number"]:
        scale = _SCALES.get((found["scale"] or found["glued"] or "").lower(), 1)
        numbers = _numbers(text)
        scaled = tuple(round(each * scale, 6) for each in numbers) if scale != 1 else ()
        coded = (found[0].lower(),) if found["glued"] else ()
        yield ValueKind.NUMBER, (*scaled, *numbers, *coded), 0 if scaled else "number"
    elif text := found["id"] or found["mail"]:
        letters = re.sub(r"[-_]", "", text.lower())
        yield ValueKind.ID, (letters, re.sub(r"^v(?=\d)|(?<![\d.])0+(?=\d)", "", letters)), 0
    elif text := found["iso"]:
        yield ValueKind.DATE, (date(*map(int, _DIGITS.findall(text))),), "iso"
        if found["then"]:
            yield ValueKind.TIME, (found["then"],), "then"
    elif text := found["slashed"]:
        one, other, year = map(int, _DIGITS.findall(text))
        orders = [(month, day) for month, day in ((one, other), (other, one)) if month <= len(_MONTHS)]
        yield ValueKind.DATE, tuple(date(year if year > 99 else 2000 + year, *each) for each in orders), 0
    elif text := found["written"]:
        month = next(number for number, name in enumerate(_MONTHS, 1) if name in text.lower())
        days = list(map(int, _DIGITS.findall(text)))
        year = days.pop() if days[-1] > 99 else NO_YEAR
        yield from ((ValueKind.DATE, (date(year, month, day),), 0) for day in days)
    elif text := found["time"]:
        yield ValueKind.TIME, _times(text.lower()), 0
    else:
        yield ValueKind.NUMBER, (_spelled(found[0].lower()),), 0


def _numbers(text: str) -> tuple[float, ...]:
    """As English writes it, then as German does, then as a list with no spaces."""
    if text.isdigit():
        return (float(text),)
    text = re.sub(r"[^\d.,]", "", text)
    readings = []
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"(?:[1-9]\d?\d?(?:[{group}]\d{{3}})+|\d+)(?:[{point}]\d+)?", text):
            readings.append(float(text.replace(group, "").replace(point, ".")))
    if "," in text and "." not in text:
        readings += map(float, text.split(","))
    return tuple(dict.fromkeys(readings))


def _times(text: str) -> tuple[str, ...]:
    if not (numbers := list(map(int, _DIGITS.findall(text)))):
        return ("00:00",) if text == "midnight" else ("12:00",)
    hour, minute = [*numbers, 0][:2]
    if text.endswith("m"):
        return (f"{hour % _NOON + _NOON * ('p' in text):02}:{minute:02}",)
    hours = (hour, hour + _NOON) if hour < _NOON and not text.startswith("0") else (hour,)
    return tuple(f"{each:02}:{minute:02}" for each in hours)


def _spelled(text: str) -> float:
    total = part = 0.0
    for word in pieces(text):
        if word == "thousand":
            total, part = total + (part or 1) * _SCALES[word], 0.0
        elif word in _SCALES:
            part = (part or 1) * _SCALES[word]
        else:
            part += _SPELLED.get(word, 0)
    return float(total + part)
