"""How often failed and passing runs get each answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from moot.analysis.labels.choices import YES
from moot.analysis.questions.asked import AskedRun
from moot.engine import Question
from moot.measures import stats
from moot.measures.metric import Kind
from moot.measures.stats import Effect, Estimate
from moot.runs.source import OUTCOMES, RunOutcome


@dataclass(frozen=True, slots=True)
class Rate:
    answer: str
    """Yes, an option, or `mean` for a number."""
    by_outcome: dict[RunOutcome, Estimate]
    excess: Effect
    """In failed runs over passing ones."""


def rates_of(question: Question, runs: Sequence[AskedRun]) -> list[Rate]:
    """Over the runs that have an answer."""
    answers = [(run.outcome, run.reading.answer.answer) for run in runs if run.reading.answer]
    kind: Kind = "amount" if question.answer == "number" else "event"

    def rate(option: str | None) -> Rate:
        values = {
            outcome: [float(each == option if option else each) for own, each in answers if own == outcome]
            for outcome in OUTCOMES
        }
        by_outcome = {outcome: stats.estimate(own, kind) for outcome, own in values.items()}
        name = option or (YES if kind == "event" else "mean")
        return Rate(name, by_outcome, stats.gap(values["failed"], values["passed"], kind))

    return [rate(option) for option in question.options or (None,)]
