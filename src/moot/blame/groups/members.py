"""What is kept of each run, so that it can be grouped when all have been read."""

from dataclasses import dataclass
from typing import Self

from moot.blame.groups.table import PackedFeatures
from moot.blame.review import Judged, Review
from moot.runs.source import RunOutcome


@dataclass(frozen=True, slots=True)
class Member:
    source: str
    outcome: RunOutcome
    features: PackedFeatures
    blamed: tuple[str, int, str] | None
    """The agent, the step and the reason, where the verdict accuses."""
    recording: tuple[str, str] | None
    judged: Judged | None = None
    """Where a judge gave a reason for its failure."""

    @classmethod
    def of(cls, review: Review) -> Self:
        verdict = review.verdict
        blamed = (verdict.suspects[0].agent, verdict.suspects[0].step, verdict.reason) if verdict.accuses else None
        judged = review.judged if review.has_judges_reason else None
        return cls(review.source, review.outcome, review.features, blamed, review.recording, judged)
