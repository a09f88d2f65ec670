"""A review in words. The terminal and the page both lay out this one view."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from moot.blame.methods.ranker.model import WEAK
from moot.blame.patterns import PATTERNS
from moot.blame.review import Review
from moot.blame.verdict import Verdict
from moot.measures.stats import number

UNKNOWN = "Whether this run failed is unknown. The blame holds only if it did."


@dataclass(frozen=True, slots=True)
class ReviewView:
    source: str
    outcome: str
    blamed: str
    """The agent and the step, or nothing."""
    reason: str
    suspects: list[dict[str, Any]]
    patterns: list[dict[str, Any]]
    doubts: list[str]
    """What weakens this very verdict."""
    notes: list[str]
    """What may hold for many runs, and is then said once."""

    @classmethod
    def of(cls, review: Review) -> Self:
        verdict, judged = review.verdict, review.judged
        judge = [f"Judged by {judged.model} ({judged.method})."] if judged and review.outcome != "passed" else []
        return cls(
            verdict.source,
            review.outcome,
            f"{verdict.agent}, step {verdict.step}" if verdict.suspects else "",
            verdict.reason,
            suspects_of(verdict),
            [asdict(hit) | {"title": PATTERNS[hit.pattern].title} for hit in review.hits],
            [WEAK] * (WEAK in verdict.caveats) + [UNKNOWN] * (review.outcome == "unknown"),
            [*judge, *review.warnings, *(caveat for caveat in verdict.caveats if caveat != WEAK)],
        )

    @property
    def line(self) -> str:
        parts = [self.outcome.replace("unknown", "outcome unknown")]
        if self.outcome != "passed":
            parts.append(self.blamed + " (weak evidence)" * (WEAK in self.doubts) if self.blamed else self.reason)
        return "; ".join([*parts, *dict.fromkeys(pattern["title"].lower() for pattern in self.patterns)])


def suspects_of(verdict: Verdict) -> list[dict[str, Any]]:
    """Each suspect's fields, with its `weight` in words: the ledger's charge, or the ranker's `chance`."""
    if verdict.method == "ledger":
        return [asdict(each) | {"weight": f"cost {number(each.weight)}"} for each in verdict.suspects]
    return [
        asdict(each) | {"chance": each.weight, "weight": "" if each.weight is None else f"{each.weight:.0%}"}
        for each in verdict.suspects
    ]
