"""Whether a figure, a date or a time can be worked out from those that came before it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import accumulate, combinations, pairwise, permutations, product
from math import ceil, floor

from moot.blame.evidence.terms import stems
from moot.blame.evidence.tokens import Words
from moot.blame.evidence.values import NO_YEAR, Value, ValueKind

_OPERANDS = 24
_IN_COLUMN = 10
_SHARES = 3
_RATE_DIGITS = 3
_SCALES = (100, 1e3, 1e6, 1e9, 60, 3600, 1024, 1024**2, 1024**3)
_CONVERSIONS = {
    stems("year annual month yr"): (12, 365, 52),
    stems("day week hour daily"): (7, 24, 30),
    stems("inch cm mile km lb pound kg feet ft gallon oz mph"): (2.54, 1.609344, 2.20462, 0.3048, 3.78541, 28.3495),
}
_SHARE = stems("% percent pct percentage rate tax vat discount tip")
_YEARLY = stems("year yearly annual")
_BOOKKEEPING = stems("took revision attempt timestamp offset cursor")
_TEMPERATURE = re.compile(r"°|fahrenheit|celsius|temp", re.IGNORECASE)
_ROUGHLY = re.compile(r"(?:about|around|roughly|approx\w*\.?|nearly|almost|over|under|than|some|[~≈])\W{0,3}\Z", re.I)
_NEIGHBOURS = (-7, -4, -3, -1, 1, 2, 5, 8)
_DAY = 24 * 60
_LARGE = 1000
"""From here on, a whole figure may have been rounded without a word."""
RATE = re.compile(r" ?(?:\w+ ?)?(?:/|per\b|each\b|an? (?:hour|day|night|week|month|year)\b)")
"""What follows a figure that is so much for each of something."""
_PERIODS = (1e3, 60, 24, 7, 12, 3, 4, 30, 52, 365)


class Arithmetic:
    """What follows from some values. The first of them count most, as only so many can be combined."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._values = values
        figures = (value for value in values if value.kind is ValueKind.NUMBER and value.number)
        self._figures = [value for value in figures if not value.name & _BOOKKEEPING]

    def explains(self, value: Value) -> bool:
        """Whether it is a respelling, one operation away, or the end of working that is shown."""
        is_shown = value.before.rstrip(" $€£").endswith(("=", "≈", "\\approx"))
        return is_shown or any(way(value) for way in (self.respells, self.gives, self.gives_rate, self._gives_share))

    def _gives_share(self, value: Value) -> bool:
        """Whether it is the percentage that one of them makes of two."""
        shares = (100 * a / (a + b) for a, b in permutations(self._operands, 2) if a + b)
        return "%" in value.unit and _has(sorted(shares), value.number, _slack(value))

    def gives_rate(self, value: Value) -> bool:
        """Whether it is a rate that divides one of them by another in a smaller unit, or by a usual period."""
        if not RATE.match(value.after) or len(f"{value.number:g}".replace(".", "").strip("0")) < _RATE_DIGITS:
            return False
        rates = [a / b / k for a, b in permutations(self._operands, 2) for k in (1e3, 1e-3)]
        rates += (each / period for each in self._operands for period in _PERIODS)
        return _has(sorted(rates), value.number, _slack(value))

    def respells(self, value: Value) -> bool:
        """Whether it is one of them rounded, or in another unit."""
        factors = [*_SCALES]
        words = value.unit | value.name
        factors += (each for units, known in _CONVERSIONS.items() if units & words for each in known)
        targets = [(1.0, value.number)] + [(k, value.number * k) for each in factors for k in (each, 1 / each)]
        slack = _slack(value)
        if _TEMPERATURE.search(value.field + value.before + value.after):
            targets += (1.8, value.number * 1.8 + 32), (1 / 1.8, (value.number - 32) / 1.8)
        if not value.number % 1 and any(0 < each - value.number < 1 for each in self._all):
            return True
        # A figure of one or two digits is near almost anything in some unit.
        exact = len(value.text.strip("0.")) < 3 and value.number < 100
        return any(_has(self._all, target, 0 if exact and k != 1 else slack * k) for k, target in targets)

    def gives(self, value: Value, using: Value | None = None) -> bool:
        """Whether one operation leads to it, or a column's sum or mean. With `using`, only one on that figure."""
        if using is None:
            is_exact = value.is_money and not value.number % 1 and _slack(value) < 1 and value.number < _LARGE
            return _has(self._results, value.number, 0.005 if is_exact else _slack(value))
        others = [*self._operands, *self._totals]
        results = [each for other in others for each in _combined(using.number, other) if other != using.number]
        results += [float(whole(using.number / other)) for other in others if other > 1 for whole in (floor, ceil)]
        results += [using.number * factor for factor in self._factors] + self._totals
        is_rounded = value.number % 1 or (value.number >= _LARGE and not value.field)
        return _has(sorted(results), value.number, _slack(value) if is_rounded else 0)

    def singles_out(self, value: Value) -> bool:
        """Whether one operation leads to it, and to few of the figures around it, so that this is no chance."""
        step = 10.0 ** -_decimals(value)
        near = (_has(self._results, value.number + off * step, step / 2) for off in _NEIGHBOURS)
        return self.gives(value) and sum(near) <= 1

    def may_give(self, value: Value) -> bool:
        """Whether two operations and some percentages lead to it."""
        return self._reaches(value.number, _slack(value) if value.number % 1 or "." in value.text else 0)

    def gives_anything_like(self, value: Value) -> bool:
        """Whether `may_give` holds for the figures around it too, so that it shows nothing."""
        step = 10.0 ** -_decimals(value)
        slack = _slack(value) if step < 1 else 0
        return sum(self._reaches(value.number + off * step, slack) for off in _NEIGHBOURS) > 1

    def shifts_to(self, value: Value) -> bool:
        """Whether a date or a time lies a given number of days, weeks, months, hours or minutes from a given one."""
        bases = [each for each in self._values if each.kind is value.kind][:_OPERANDS]
        if value.kind is ValueKind.TIME:
            spans = {0.0, *self._spans("min", 1), *self._spans("hour hr h", 60)}
            spans |= {one + other for one, other in combinations(spans, 2)}
            gaps = (abs(_minutes(a) - _minutes(b)) for base in bases for a in base.readings for b in value.readings)
            return any(gap in spans or _DAY - gap in spans for gap in gaps)
        days, weeks, months = self._spans("day night net", 1), self._spans("week", 7), self._spans("month", 1)
        for start, end in product((each for base in bases for each in _dates(base)), _dates(value)):
            gap = _days_between(start, end)
            if {gap, gap + 1, gap - (NO_YEAR in (start.year, end.year))} & (days | weeks) or gap in {
                round(each * 1.4) + off for each in days for off in (-1, 0, 1)
            }:
                return True
            if abs(end.day - start.day) <= 1 and (end.month - start.month) % 12 in {each % 12 for each in months}:
                return True
        return False

    def _spans(self, units: str, length: int) -> set[float]:
        wanted = units.split()
        named = (each for each in self._figures if any(_is_unit(word, wanted) for word in each.unit or each.name))
        return {each.number * length for each in named}

    def _reaches(self, figure: float, slack: float) -> bool:
        factors = {1.0, *self._factors, *(one * other for one, other in combinations(self._factors, 2))}
        for factor in factors:
            target, room = figure / factor, (slack or 0.005 * (factor != 1)) / factor
            if _has(self._results, target, room):
                return True
            for last in self._operands:
                undone = (target - last, room), (target + last, room), (target / last, room / last)
                if any(_has(self._results, *each) for each in (*undone, (target * last, room * last))):
                    return True
        added = product(self._operands, self._factors)
        if any(_has(self._results, (figure - last) / factor, (slack or 0.005) / factor) for last, factor in added):
            return True
        return any(_has(self._products, figure - each, slack) for each in self._products)

    @cached_property
    def _all(self) -> list[float]:
        return sorted({each for value in self._figures for each in value.readings if isinstance(each, float)})

    @cached_property
    def _operands(self) -> list[float]:
        dates = [day for each in self._values if each.kind is ValueKind.DATE for day in _dates(each)[:1]][:4]
        gaps = [float(gap) for pair in combinations(dates, 2) if (gap := _days_between(*pair))]
        times = [_minutes(each.readings[0]) for each in self._values if each.kind is ValueKind.TIME][:4]
        gaps += [abs(one - other) / 60 for one, other in combinations(times, 2) if one != other]
        words = frozenset[str]().union(*(each.unit | each.name for each in self._figures[:_OPERANDS]))
        gaps += [12.0] * bool(words & _YEARLY and "month" in words)
        # "15m" may be minutes or metres as well as millions.
        gaps += [each.number / 1e6 for each in self._figures[:_OPERANDS] if re.fullmatch(r"\d+m", each.text)]
        return [*dict.fromkeys(each.number for each in self._figures)][:_OPERANDS] + gaps

    @cached_property
    def _factors(self) -> list[float]:
        """What a percentage multiplies by: as a part, an increase and a reduction."""
        rates = (each for each in self._figures[: 4 * _OPERANDS] if _SHARE & (each.unit | each.name))
        shares = [each.number if each.number < 1 else each.number / 100 for each in rates if not each.is_money]
        kept = [share for share in dict.fromkeys(shares) if share < 1][:_SHARES]
        return [factor for share in kept for factor in (share, 1 + share, 1 - share)]

    @cached_property
    def _totals(self) -> list[float]:
        """Sums and means of figures with one name, of any few of them, and of the products of two such columns."""
        named: dict[tuple[int, Words], list[float]] = defaultdict(list)
        for each in self._figures[: 20 * _OPERANDS]:
            named[id(each.within), each.name].append(each.number)
            named[0, each.name].append(each.number)
            named[id(each.within), frozenset("$" if each.is_money else "*")].append(each.number)
        columns = [list(each) for each in dict.fromkeys(map(tuple, named.values())) if len(each) > 1][:_OPERANDS]
        pairs = (pair for pair in combinations(columns, 2) if len(pair[0]) == len(pair[1]))
        columns += [[a * b for a, b in zip(*pair, strict=True)] for pair in pairs][:_OPERANDS]
        totals = [each for column in columns for each in (sum(column), sum(column) / len(column))]
        return totals + [total for column in columns if len(column) <= _IN_COLUMN for total in _part_sums(column)]

    @cached_property
    def _products(self) -> list[float]:
        return sorted({a * b for a, b in combinations(self._operands, 2)})

    @cached_property
    def _results(self) -> list[float]:
        operands = self._operands
        results = {*operands, *self._totals, *(each * factor for each in operands for factor in self._factors)}
        results.update(each for a, b in combinations(operands, 2) for each in _combined(a, b))
        results.update(
            each for a, b in permutations(operands, 2) for each in (100 * a / b, 100 * abs(a - b) / b) if each < 100
        )
        results.update(2 * each for each in operands)
        return sorted(results)


def _is_unit(word: str, units: Iterable[str]) -> bool:
    return any(word == unit or (len(unit) > 2 and word.startswith(unit)) for unit in units)


def _combined(a: float, b: float) -> tuple[float, ...]:
    return (a + b, abs(a - b), a * b, a / b, b / a) if a and b else ()


def _part_sums(column: list[float]) -> Iterator[float]:
    if len(column) <= _IN_COLUMN - 4:
        yield from (sum(some) for size in range(2, len(column)) for some in combinations(column, size))
    else:
        yield from accumulate(column)
        yield from map(sum, pairwise(column))


def _has(ordered: Sequence[float], target: float, slack: float) -> bool:
    slack += 1e-9 * abs(target)
    at = bisect_left(ordered, target - slack)
    return at < len(ordered) and ordered[at] <= target + slack


def _decimals(value: Value) -> int:
    return len(f"{value.number:.6f}".rstrip("0").partition(".")[2])


def _slack(value: Value) -> float:
    """How far from it a number may be and still round to it."""
    digits = f"{value.number:.0f}"
    if not value.number % 1 and (_ROUGHLY.search(value.before) or value.text[-1].isalpha()):
        return float(10 ** (len(digits) - len(digits.rstrip("0"))))
    written = len(found[1]) if (found := re.search(r"\.(\d+)\Z", value.text)) and not value.field else 0
    # An amount that ends in .5 is exact to the cent.
    places = max(written, _decimals(value), 2 * bool(value.number % 1 and (value.is_money or value.field)))
    return 0.51 * 10.0**-places


def _dates(value: Value) -> list[date]:
    return [each for each in value.readings if isinstance(each, date)]


def _days_between(one: date, other: date) -> int:
    if NO_YEAR in (one.year, other.year):
        one, other = one.replace(year=NO_YEAR), other.replace(year=NO_YEAR)
    return abs((one - other).days)


def _minutes(time: object) -> int:
    hour, _, minute = str(time).partition(":")
    return 60 * int(hour) + int(minute)
