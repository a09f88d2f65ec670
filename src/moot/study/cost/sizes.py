"""Ranges, and what estimates assume of a model until it has been measured."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from moot.errors import InputError
from moot.models import ModelConfig


@dataclass(frozen=True, slots=True)
class Range:
    low: float = 0
    high: float = 0

    @classmethod
    def over(cls, values: Iterable[float]) -> Self:
        ordered = sorted(values)
        return cls(ordered[0], ordered[-1])

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def __mul__(self, factor: "Range | float") -> "Range":
        by = factor if isinstance(factor, Range) else Range(factor, factor)
        return Range(self.low * by.low, self.high * by.high)

    def less(self, amount: float) -> "Range":
        return Range(max(0, self.low - amount), max(0, self.high - amount))

    def capped(self, most: float) -> "Range":
        return Range(min(self.low, most), min(self.high, most))

    def record(self, shown: Callable[[float], float] = float) -> dict[str, float]:
        return {"low": shown(self.low), "high": shown(self.high)}


COUNTS = ("calls", "input_tokens", "output_tokens")
TOKENS_A_CHARACTER, LIKELY_TOKENS_A_CHARACTER = Range(1 / 4.5, 1 / 2), 1 / 3
REASONING_TOKENS, LIKELY_REASONING_TOKENS = 4000, 500
REPAIRS = 1.1


def may_reason(model: str, config: ModelConfig, settings: Mapping[str, Any]) -> bool:
    """By the request that the settings make, not by what they ask for."""
    if model.startswith("local:"):
        return False
    from moot.models.preview import preview

    try:
        seen = preview(model, config, settings)
    except InputError:
        return True
    return settings.get("thinking") is not False if seen is None else seen.reasons is not False


def shortest_cached(model: str) -> int:
    """The tokens below which a provider caches nothing."""
    return 4096 if re.search(r"claude-(?:haiku|opus)-4[-.]5", model) else 1024
