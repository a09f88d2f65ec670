"""What a game measures, and the few measures that several games share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import log2
from statistics import fmean, median
from typing import Any, Literal

Metrics = Mapping[str, float | None]
"""An episode's measurements by name. None means undefined, and is never counted as 0."""

Tables = Mapping[str, Sequence[Mapping[str, Any]]]
"""An episode's detail for figures: named tables, each a list of rows of plain values."""

Kind = Literal["amount", "share", "index", "event"]


@dataclass(frozen=True, slots=True)
class Metric:
    """How to read one measurement."""

    title: str
    """Plain words, for tables and axes."""
    kind: Kind = "amount"
    """A share and an index lie between 0 and 1. An event is 0 or 1, and gets the intervals of a proportion."""
    rough: bool = False
    """Whether it comes from a word rule. It is then marked, and makes no finding or verdict about a model."""
    most: float | None = None
    """The most that an amount can be, if it has such an end."""

    @property
    def ceiling(self) -> float | None:
        return self.most if self.kind == "amount" else 1

    @property
    def percent(self) -> bool:
        """Whether its figures are shown as percentages."""
        return self.kind in ("share", "event")

    @property
    def heading(self) -> str:
        return self.title + " (rough)" * self.rough


def ratio(part: float, whole: float) -> float | None:
    """`part / whole`, undefined where there is no whole."""
    return part / whole if whole else None


def average(values: Iterable[float | None]) -> float | None:
    """The mean of the defined values, undefined where there are none."""
    defined = [value for value in values if value is not None]
    return ratio(sum(defined), len(defined))


def gini(amounts: Iterable[float]) -> float | None:
    """Inequality: 0 when all have the same, towards 1 when one has all."""
    ordered = sorted(amounts)
    spread = sum((2 * rank - len(ordered) - 1) * amount for rank, amount in enumerate(ordered, 1))
    return ratio(spread, len(ordered) * sum(ordered))


def entropy(counts: Iterable[int]) -> float | None:
    """Shannon entropy in bits."""
    seen = sorted(count for count in counts if count)
    total = sum(seen)
    return ratio(sum(count * log2(total / count) for count in seen), total)


def code_sharing(files: Iterable[Counter[str]]) -> float | None:
    """For the median agent, the share of each file that others wrote, weighted by its own share of that file."""
    shares: defaultdict[str, list[float]] = defaultdict(list)
    for lines in files:
        for seat, count in lines.items():
            shares[seat].append(count / lines.total())
    return median(fmean([1 - share for share in own], own) for own in shares.values()) if shares else None
