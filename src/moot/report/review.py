"""A review in words. The terminal and the page both lay out this one view."""

from dataclasses import asdict, dataclass
from textwrap import shorten
from typing import Any, Self

from moot.blame.methods.evidence.verdicts import EVIDENCE
from moot.blame.patterns import title_of
from moot.blame.review import Review
from moot.blame.verdict import Verdict
from moot.measures.stats import number

UNKNOWN = "Whether this run failed is unknown. The blame holds only if it did."
NOTHING_STANDS_OUT = "Nothing in this log stands out, so nobody is blamed."
JUDGE_UNSURE = "The judge's verdict is weak, so nobody is blamed."
ASK_OR_PROVE = "To go further, ask a judge with `--model`, or run the program under `moot record` and prove the fault."
PROVE = "To go further, run the program under `moot record` and prove the fault."
_PLACES, _LINE = 3, 120


@dataclass(frozen=True, slots=True)
class ReviewView:
    source: str
    outcome: str
    blamed: str
    """The agent and the step. Empty where the verdict is weak or names nobody."""
    confidence: str
    reason: str
    kind: str
    fix: str
    suspects: list[dict[str, Any]]
    """Where nobody is blamed, these are only places to look."""
    patterns: list[dict[str, Any]]
    findings: list[dict[str, Any]]
    doubts: list[str]
    """What weakens this very verdict."""
    notes: list[str]
    """What may hold for many runs, and is then said once."""

    @classmethod
    def of(cls, review: Review) -> Self:
        verdict, judged = review.verdict, review.judged
        judge = [f"Judged by {judged.model} ({judged.method})."] if judged and review.outcome != "passed" else []
        reason, advice = verdict.reason, []
        if verdict.suspects and not verdict.accuses:
            reason = f"{JUDGE_UNSURE} {reason}" if judged else NOTHING_STANDS_OUT
            advice = [PROVE if judged else ASK_OR_PROVE]
        return cls(
            verdict.source,
            review.outcome,
            f"{verdict.agent}, step {verdict.step}" if verdict.accuses else "",
            verdict.confidence,
            reason,
            verdict.kind.replace("_", " ") if verdict.accuses or judged else "",
            verdict.fix if verdict.accuses or judged else "",
            suspects_of(verdict),
            [asdict(hit) | {"title": title_of(hit.pattern)} for hit in review.hits],
            list(map(asdict, review.findings)),
            [UNKNOWN] * (review.outcome == "unknown" and verdict.accuses),
            [*judge, *review.warnings, *verdict.caveats, *advice],
        )

    @property
    def places(self) -> str:
        steps = [str(each["step"]) for each in self.suspects[:_PLACES]]
        return f"step{'s' * (len(steps) > 1)} {', '.join(steps)}"

    @property
    def line(self) -> str:
        parts = [self.outcome.replace("unknown", "outcome unknown")]
        if self.suspects and not self.blamed:
            said = self.reason if self.reason.startswith(JUDGE_UNSURE) else "nothing stands out"
            parts.append(f"{shorten(said, _LINE, placeholder=' ...')} (look at {self.places})")
        elif self.outcome != "passed":
            parts.append(self.blamed or self.reason)
        return "; ".join([*parts, *dict.fromkeys(pattern["title"].lower() for pattern in self.patterns)])


def suspects_of(verdict: Verdict) -> list[dict[str, Any]]:
    """Each suspect's fields, with its `weight` in words: the ledger's charge, or the ranker's `chance`."""
    if verdict.method == "ledger":
        return [asdict(each) | {"weight": f"cost {number(each.weight)}"} for each in verdict.suspects]
    if verdict.confidence == "proven":  # The rest only fill the shortlist of `--json`.
        return [asdict(each) | {"chance": None, "weight": ""} for each in verdict.suspects if each.weight]
    if verdict.method == EVIDENCE:  # The ranker's probabilities take no account of findings.
        return [asdict(each) | {"chance": None, "weight": ""} for each in verdict.suspects]
    return [
        asdict(each)
        | {"chance": each.weight, "weight": f"{each.weight:.0%}" if each.weight and verdict.accuses else ""}
        for each in verdict.suspects
    ]
