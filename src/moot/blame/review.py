"""All that is kept of a run once it has been read."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from moot.blame.evidence import Evidence, Role
from moot.blame.groups.table import PackedFeatures
from moot.blame.methods.evidence.finding import Finding
from moot.blame.patterns import Hit
from moot.blame.verdict import Verdict
from moot.runs.source import Run, RunOutcome
from moot.store import Usage

_FEWEST_SUSPECTS = 3


@dataclass(frozen=True, slots=True)
class FailureKind:
    """As a model named it, from the judges' reasons for many runs."""

    name: str
    description: str
    fix: str


@dataclass(frozen=True, slots=True)
class Judged:
    """A judge's verdict or, with none, why not."""

    method: str
    model: str
    verdict: Verdict | None
    usage: Usage
    problem: str = ""
    named: FailureKind | None = None


@dataclass(frozen=True, slots=True)
class Review:
    """A run's `outcome` and `verdict`. Its `record()` is its line of `moot blame --json`."""

    outcome: RunOutcome
    verdict: Verdict
    hits: tuple[Hit, ...]
    talk: dict[str, float]
    """Each speaker's share of the turns. Tools and instructions have none."""
    warnings: tuple[str, ...]
    judged: Judged | None = None
    findings: tuple[Finding, ...] = ()
    """The strong ones first. A run that passed has them too, for comparison."""
    features: PackedFeatures = field(default=PackedFeatures(), repr=False)
    recording: tuple[str, str] | None = None
    """The store and the episode, where the run was recorded."""

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        run: Run,
        verdict: Verdict,
        hits: tuple[Hit, ...],
        findings: tuple[Finding, ...],
        features: PackedFeatures,
    ) -> Self:
        trace, speaking = evidence.trace, (Role.AGENT, Role.USER)
        turns = Counter(step.agent for step in trace.steps if evidence.roles[step.index] in speaking)
        total = turns.total()
        talk = {agent: count / total for agent, count in turns.items()}
        recording = (str(run.file), run.recording) if run.recording else None
        return cls(run.outcome, verdict, hits, talk, trace.warnings, None, findings, features, recording)

    @property
    def source(self) -> str:
        return self.verdict.source

    @property
    def own_verdict(self) -> Verdict | None:
        """What the method itself said, without the ranker's additions."""
        return self.judged.verdict if self.judged else self.verdict

    @property
    def has_judges_reason(self) -> bool:
        return self.outcome != "passed" and bool(self.judged and self.judged.verdict and self.judged.verdict.suspects)

    def after(self, judged: Judged) -> Self:
        """Most judges name one step, and labels are uncertain, so the ranker fills the shortlist."""
        if self.verdict.confidence == "proven":
            return self
        verdict = judged.verdict or Verdict(self.source, judged.method, (), f"Unjudged: {judged.problem}")
        named = {suspect.step for suspect in verdict.suspects}
        more = [s for s in self.verdict.suspects if s.step not in named][: max(0, _FEWEST_SUSPECTS - len(named))]
        more = [replace(s, evidence=f"The ranker's suspect. {s.evidence}") for s in more if named]
        verdict = replace(verdict, source=self.source, suspects=(*verdict.suspects, *more))
        return replace(self, verdict=verdict, judged=judged)

    def record(self) -> dict[str, Any]:
        patterns = list(map(asdict, self.hits))
        record = self.verdict.record() | {"outcome": self.outcome, "patterns": patterns, "warnings": self.warnings}
        record["findings"] = list(map(asdict, self.findings))
        if judged := self.judged:
            record |= {"model": judged.model, "calls": judged.usage.calls, "tokens": judged.usage.tokens}
            record |= {"cost": judged.usage.cost} | ({} if judged.verdict else {"unjudged": True})
        return record
