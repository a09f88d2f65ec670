"""A question that a model answers about a run, where meaning cannot be had from a rule."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from moot.measures.metric import Metric, Tables

Over = Literal["step", "seat", "episode"]


@dataclass(frozen=True, slots=True)
class Question:
    """Its answers become the metric `name`, or for a choice `name_OPTION`, averaged within an episode."""

    name: str
    text: str
    answer: Literal["yes_no", "number"] | tuple[str, ...] = "yes_no"
    """A tuple lists the options of a choice."""
    over: Over = "episode"
    """It is asked once of each."""
    reasoning: bool = False
    """Whether the reader also sees the players' reasoning and private notes."""
    title: str = ""
    """The metric's name in tables."""
    min: float | None = None
    max: float | None = None
    """The bounds of a number."""
    applies: Callable[[Any], bool] | None = None
    """Given the game's parameters, whether to ask at all."""
    reads: Callable[[Any], bool] | None = None
    """Given a move, whether it holds anything to read. A step, seat or episode with no such move is not asked."""
    items: Callable[[Tables], Sequence[str]] | None = None
    """Given the episode's tables, the things to ask about one by one. Each fills `{item}` in the text."""

    @property
    def options(self) -> tuple[str, ...]:
        return () if isinstance(self.answer, str) else self.answer

    @property
    def metrics(self) -> dict[str, Metric]:
        title = self.title or self.name.replace("_", " ").capitalize()
        if self.answer == "number":
            return {self.name: Metric(title)}
        kind: Literal["event", "share"] = "event" if self.over == "episode" and not self.items else "share"
        if self.options:
            return {self.metric_of(option): Metric(f"{title}: {option}", kind) for option in self.options}
        return {self.name: Metric(title, kind)}

    def metric_of(self, option: str) -> str:
        return "_".join([self.name, *re.findall(r"\w+", option.casefold())])
