"""Tokens and dollars, added up."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Usage:
    """Totals over some calls."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    seconds: float = 0
    known_cost: float = 0
    unpriced: int = 0
    """Calls whose price or token count is unknown."""
    cache_write_tokens: int = 0

    @property
    def cost(self) -> float | None:
        return None if self.unpriced else self.known_cost

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def include(self, other: "Usage") -> None:
        for name in self.__slots__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def add(self, reply: Any) -> None:
        self.calls += 1
        self.input_tokens += reply.input_tokens or 0
        self.output_tokens += reply.output_tokens or 0
        self.cached_tokens += reply.cached_tokens
        self.cache_write_tokens += reply.cache_write_tokens
        self.seconds += reply.seconds
        self.known_cost += reply.cost or 0
        self.unpriced += reply.cost is None
