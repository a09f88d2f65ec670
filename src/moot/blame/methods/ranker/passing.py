"""What runs of a system do when they pass, so that a failed run can be compared with them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self

from moot.blame.evidence import Evidence, Failure
from moot.blame.methods.evidence.finding import Finding
from moot.blame.methods.evidence.findings import findings_in
from moot.trace import Step, Trace

_USUAL = 0.1

StepKey = tuple[str, str]
"""An agent, and the tools that it called or else the agent that it addressed."""


@dataclass(slots=True)
class Passing:
    runs: int = 0
    agents: set[str] = field(default_factory=set)
    transitions: Counter[tuple[StepKey, StepKey]] = field(default_factory=Counter)
    """In how many runs one kind of step followed another."""
    failures: set[tuple[StepKey, bool]] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    """Every word that an agent used."""
    alarms: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """By kind, agent and tool, the runs that passed in spite of a strong finding."""

    @classmethod
    def of(cls, traces: Iterable[Trace]) -> Self:
        """Runs whose logs say that they failed are left out."""
        passing = cls()
        for trace in traces:
            if trace.passed is not False:
                passing.add(Evidence(trace))
        return passing

    def knows(self, evidence: Evidence) -> bool:
        """Whether these can be runs of the same system."""
        return any(step.agent in self.agents for step in evidence.agent_steps)

    def survived(self, evidence: Evidence, failure: Failure) -> bool:
        """Whether a run has met such a failure and passed."""
        return _kind_of(evidence, failure) in self.failures

    def is_usual(self, finding: Finding) -> bool:
        """Whether this system often does that and passes, as one does whose agents are meant to pick a price."""
        return self.alarms[finding.kind, finding.agent, finding.tool] >= max(2, _USUAL * self.runs)

    def add(self, evidence: Evidence) -> None:
        self.runs += 1
        self.agents.update(step.agent for step in evidence.agent_steps)
        self.transitions.update({transition for _, transition in transitions(evidence)})
        self.failures.update({_kind_of(evidence, failure) for failure in evidence.failures})
        self.words.update(*(evidence.words[step.index] for step in evidence.agent_steps))
        self.alarms.update({(each.kind, each.agent, each.tool) for each in findings_in(evidence) if each.strong})


def transitions(evidence: Evidence) -> Iterator[tuple[Step, tuple[StepKey, StepKey]]]:
    """Each agent's step, with the key before it and its own. An agent's talk between its calls is passed over."""
    before = ("", "")
    for step in evidence.agent_steps:
        key = _key(step)
        yield step, (before, key)
        if key[1] or key[0] != before[0]:
            before = key


def _key(step: Step) -> StepKey:
    return step.agent, " ".join(sorted({call.name for call in step.calls})) or step.to or ""


def _kind_of(evidence: Evidence, failure: Failure) -> tuple[StepKey, bool]:
    result, (agent, tools) = evidence.steps[failure.step], _key(evidence.steps[failure.cause])
    return (agent, result.agent if result.call_id else tools), failure.empty
