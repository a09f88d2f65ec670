"""What runs of a system do when they pass, so that a failed run can be held against them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self

from moot.blame.evidence import TASK_WORDS, Evidence, Failure, Words
from moot.blame.evidence.tokens import figures_in, words_in
from moot.trace import Step, Trace

Deed = tuple[str, str]
"""An agent and the tool that it called or the agent that it addressed, if any."""


@dataclass(slots=True)
class Passing:
    runs: int = 0
    agents: set[str] = field(default_factory=set)
    sequels: Counter[tuple[Deed, Deed]] = field(default_factory=Counter)
    """In how many runs one deed followed another."""
    failures: set[tuple[Deed, bool]] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    """Every word that an agent used."""
    figures: dict[Words, set[str]] = field(default_factory=dict)
    """By task, the figures that agents used in it."""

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

    def figures_for(self, trace: Trace) -> set[str] | None:
        """None unless a passing run had this very task."""
        return self.figures.get(words_in(trace.task))

    def add(self, evidence: Evidence) -> None:
        self.runs += 1
        self.agents.update(step.agent for step in evidence.agent_steps)
        self.sequels.update({sequel for _, sequel in sequels(evidence)})
        self.failures.update({_kind_of(evidence, failure) for failure in evidence.failures})
        self.words.update(*(evidence.words[step.index] for step in evidence.agent_steps))
        if len(task := words_in(evidence.trace.task)) >= TASK_WORDS:
            self.figures.setdefault(task, set()).update(*(figures_in(step.text) for step in evidence.agent_steps))


def sequels(evidence: Evidence) -> Iterator[tuple[Step, tuple[Deed, Deed]]]:
    """Each agent's step, with the deed before it and its own. An agent's talk between its calls is passed over."""
    before = ("", "")
    for step in evidence.agent_steps:
        deed = _deed(step)
        yield step, (before, deed)
        if deed[1] or deed[0] != before[0]:
            before = deed


def _deed(step: Step) -> Deed:
    return step.agent, step.tool or step.to or ""


def _kind_of(evidence: Evidence, failure: Failure) -> tuple[Deed, bool]:
    return _deed(evidence.steps[failure.cause]), failure.empty
