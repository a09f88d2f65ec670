"""What a feature is given, and what it gives back."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from moot.blame.evidence import Evidence, Failure, Role, Words
from moot.blame.evidence.tokens import words_in
from moot.blame.methods.ranker.passing import Passing
from moot.trace import Step, Trace


class Mark(NamedTuple):
    """A feature's finding on one step."""

    step: int
    strength: float = 1.0
    """From 0 to 1."""
    words: Collection[str] = ()
    """The words or phrases that show it."""
    see: int | None = None
    """The step that holds those words, where that is another."""


class RankerInput(Evidence):
    """A failed run, with whatever else the user knows about it."""

    def __init__(self, trace: Trace, answer: str | None = None, passing: Passing | None = None) -> None:
        super().__init__(trace)
        self.right_answer = words_in(answer or "")
        self.passing = passing if passing and passing.knows(self) else None
        self.is_unlike_passing = passing is not None and self.passing is None

    @cached_property
    def wrong_answer(self) -> Words:
        return self.provenance.answer - self.right_answer if self.in_prose else frozenset()

    @cached_property
    def in_prose(self) -> list[Step]:
        """The agents' own work, unless it is a game's moves, which make no claims and lead to no final answer."""
        return [] if self.moves else self.own_work

    @cached_property
    def claims(self) -> list[tuple[Step, Words]]:
        """The steps that state figures with no source."""
        found = ((step, self.provenance.unsourced(step)) for step in self.in_prose)
        return [(step, doubtful) for step, figures in found if (doubtful := figures - self.right_answer)]

    @cached_property
    def unusual_failures(self) -> list[Failure]:
        """The failures, without those of a kind that passing runs recover from too."""
        return [
            failure
            for failure in self.failures
            if failure.repaired_at is None or not (self.passing and self.passing.survived(self, failure))
        ]

    def speaks(self, step: Step) -> bool:
        return step.index not in self.actions and "```" not in step.text

    def follows_tool(self, step: Step) -> bool:
        return step.index > 0 and self.roles[step.index - 1] is Role.TOOL
