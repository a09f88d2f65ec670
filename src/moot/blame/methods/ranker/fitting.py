"""Fits the ranker's weights to labelled logs, and measures it on logs that it was not fitted on."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from moot.blame.evaluation.baselines import Accuracy
from moot.blame.evaluation.labelled import Labelled
from moot.blame.methods.ranker.features import FEATURES, marks_of
from moot.blame.methods.ranker.inputs import RankerInput
from moot.blame.methods.ranker.model import Ranker, digest
from moot.blame.methods.ranker.passing import Passing

Array = NDArray[np.float64]

FOLDS = 10
PRIORS = np.array([each.prior for each in FEATURES])
_PRIOR_PRECISION = 10.0
"""The precision of the Gaussian prior on each weight. It takes tens of logs to move one far."""


@dataclass(frozen=True, slots=True)
class TrainingExample:
    log: Labelled
    values: Array
    """A row for each step and a column for each feature, signed."""
    with_answer: Array
    """The same for a user who gives the right answer. Fitting serves both."""

    @classmethod
    def of(cls, log: Labelled, passing: Passing | None = None) -> Self:
        values, answer = _values(RankerInput(log.trace, None, passing)), log.label.answer
        return cls(log, values, _values(RankerInput(log.trace, answer, passing)) if answer else values)

    def accuracy(self, weights: Array, *, answer: bool = False) -> Accuracy:
        order = np.argsort(-((self.with_answer if answer else self.values) @ weights), kind="stable")
        return Accuracy.of_ranking([self.log.trace.steps[at] for at in order[:3]], self.log.label)


def fit(examples: Sequence[TrainingExample]) -> Ranker:
    weights = {each.name: round(float(weight), 3) for each, weight in zip(FEATURES, _weights(examples), strict=True)}
    fitted_on = dict(Counter(example.log.subset for example in examples))
    return Ranker(weights, fitted_on, frozenset(digest(example.log.trace) for example in examples))


def by_question(examples: Sequence[TrainingExample], *, answer: bool = False) -> list[Accuracy]:
    """Each log's accuracy under weights fitted without its question."""
    questions = _questions(examples)
    folds = {question: place % FOLDS for place, question in enumerate(sorted(set(questions)))}
    return _held_out(examples, [folds[question] for question in questions], answer)


def by_system(examples: Sequence[TrainingExample]) -> list[Accuracy]:
    """Each log's accuracy under weights fitted without its system, and without any question that the system met."""
    return _held_out(examples, [example.log.subset for example in examples], answer=False)


def _questions(examples: Sequence[TrainingExample]) -> list[str]:
    """Runs of one question stay on one side of a split. A task that most logs share is a standing instruction."""
    tasks = [" ".join(example.log.trace.task.split()) for example in examples]
    counts = Counter(tasks)
    return [
        task if task and 2 * counts[task] <= len(tasks) else digest(example.log.trace)
        for task, example in zip(tasks, examples, strict=True)
    ]


def _held_out(examples: Sequence[TrainingExample], groups: Sequence[Hashable], answer: bool) -> list[Accuracy]:
    questions, weights = _questions(examples), {}
    for group in set(groups):
        tested = {question for question, its_group in zip(questions, groups, strict=True) if its_group == group}
        kept = [each for each, question in zip(examples, questions, strict=True) if question not in tested]
        weights[group] = _weights(kept)
    return [example.accuracy(weights[group], answer=answer) for example, group in zip(examples, groups, strict=True)]


def _weights(examples: Sequence[TrainingExample]) -> Array:
    """The most probable weights, with each system counting the same however many logs it has."""
    if not examples:
        return PRIORS
    sizes = Counter(example.log.subset for example in examples)
    views = [(example.log, view) for example in examples for view in (example.values, example.with_answer)]
    shares = np.array([len(examples) / len(sizes) / sizes[log.subset] / 2 for log, _ in views])
    values = np.vstack([view for _, view in views])
    lengths = np.array([len(view) for _, view in views])
    starts = np.cumsum(lengths) - lengths
    labelled = shares @ values[starts + np.array([log.label.step for log, _ in views])]

    def loss(weights: Array) -> tuple[float, Array]:
        scores = values @ weights
        totals = np.logaddexp.reduceat(scores, starts)
        chances = np.exp(scores - np.repeat(totals, lengths))
        pull = _PRIOR_PRECISION * (weights - PRIORS)
        value = shares @ totals - labelled @ weights + pull @ (weights - PRIORS) / 2
        return float(value), (chances * np.repeat(shares, lengths)) @ values - labelled + pull

    return np.asarray(minimize(loss, PRIORS, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(FEATURES)).x)


def _values(run: RankerInput) -> Array:
    marks = marks_of(run)
    values = np.zeros((len(run.steps), len(FEATURES)))
    for column, each in enumerate(FEATURES):
        for mark in marks[each.name].values():
            values[mark.step, column] = each.sign * mark.strength
    return values
