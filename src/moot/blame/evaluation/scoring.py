"""Scores methods of blame against labels. Steps are compared as integers, and no log leaves the denominator."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from moot.blame.evaluation.baselines import BASELINES, Accuracy
from moot.blame.evaluation.labelled import Labelled
from moot.blame.evaluation.who_and_when import published
from moot.blame.verdict import Verdict
from moot.measures.stats import Estimate, estimate
from moot.store import Usage

MEASURES = tuple(each.name for each in fields(Accuracy))
_LENGTHS = {10: "1-10 steps", 30: "11-30 steps", 100: "31-100 steps"}
_LONGEST = "over 100 steps"


@dataclass
class Scorecard:
    """One method's result on each log, in the logs' order."""

    method: str
    baseline: bool = False
    results: list[Accuracy] = field(default_factory=list)
    strong: list[Accuracy] = field(default_factory=list)
    """The results of the verdicts that accuse someone."""
    unjudged: int = 0
    usage: Usage = field(default_factory=Usage)
    with_answer: bool = False

    def enter(self, log: Labelled, verdict: Verdict | None) -> None:
        """With no verdict, the log counts as a miss."""
        self.unjudged += verdict is None
        suspects = verdict.suspects if verdict else ()
        result = Accuracy.of_ranking([log.trace.steps[suspect.step] for suspect in suspects], log.label)
        # A judge may name an agent that is not the step's own.
        self.results.append(replace(result, agent=float(bool(suspects) and suspects[0].agent == log.label.agent)))
        if verdict and verdict.accuses:
            self.strong.append(self.results[-1])

    @property
    def strong_steps(self) -> Estimate:
        return estimate([each.step for each in self.strong], "event")

    def over(self, places: Sequence[int]) -> dict[str, Estimate]:
        return {name: estimate([getattr(self.results[at], name) for at in places], "event") for name in MEASURES}

    def record(self, places: Sequence[int]) -> dict[str, Any]:
        found = self.over(places)
        accuracies = {f"{name}_accuracy": each.mean for name, each in found.items()}
        return {"logs": len(places), **accuracies, "intervals": {name: [e.low, e.high] for name, e in found.items()}}


@dataclass(frozen=True)
class Scores:
    logs: Sequence[Labelled]
    cards: list[Scorecard]
    """The method's, by default the ranker's too, then the baselines'."""
    trained_on: int
    complete: bool
    of_paper: bool = False
    """Whether the cards are those of Who&When's methods and settings."""

    @property
    def computed(self) -> bool:
        return self.logs[0].label.computed

    @property
    def splits(self) -> dict[str, dict[str, list[int]]]:
        return {"by_subset": by_subset(self.logs), "by_length": by_length(self.logs)}

    def published(self, card: Scorecard) -> dict[str, dict[str, float]]:
        """Who&When's figures for the card's method and setting, by subset."""
        found = {name: published(card.method, name, with_answer=card.with_answer) for name in by_subset(self.logs)}
        return {name: figures for name, figures in found.items() if figures}

    def records(self) -> list[dict[str, Any]]:
        return [
            {"method": card.method, **card.record(range(len(self.logs))), "baseline": card.baseline}
            | {"labels": "computed" if self.computed else "natural", "unjudged": card.unjudged}
            | {"strong": len(card.strong), "strong_step_accuracy": card.strong_steps.mean}
            | {"trained_on": 0 if card.baseline else self.trained_on}
            | {"calls": card.usage.calls, "tokens": card.usage.tokens, "cost": card.usage.cost}
            | {name: {group: card.record(at) for group, at in split.items()} for name, split in self.splits.items()}
            | {"with_answer": card.with_answer, "published": self.published(card)}
            for card in self.cards
        ]


def baseline_cards(logs: Sequence[Labelled]) -> list[Scorecard]:
    return [Scorecard(name, True, [guess(log.trace, log.label) for log in logs]) for name, guess in BASELINES.items()]


def by_subset(logs: Sequence[Labelled]) -> dict[str, list[int]]:
    return _places([log.subset for log in logs], order=sorted({log.subset for log in logs}))


def by_length(logs: Sequence[Labelled]) -> dict[str, list[int]]:
    names = [next((n for most, n in _LENGTHS.items() if len(log.trace.steps) <= most), _LONGEST) for log in logs]
    return _places(names, order=[*_LENGTHS.values(), _LONGEST])


def _places(names: Sequence[str], order: Sequence[str]) -> dict[str, list[int]]:
    return {group: [at for at, name in enumerate(names) if name == group] for group in order if group in names}
