"""A model's answers to a question, and the metrics that they make."""

from collections.abc import Sequence
from dataclasses import dataclass

from moot.engine import Question
from moot.measures.metric import average


@dataclass(frozen=True, slots=True)
class Answer:
    answer: bool | float | str
    reason: str
    quote: str
    """As the run spells it. Empty where the model gave none."""
    seat: str | None
    step: int | None
    """The seat and step that were asked about, or else those of the quotation."""
    item: str = ""


def measure(question: Question, answers: Sequence[Answer]) -> dict[str, float | None]:
    """The question's metrics over one run's answers."""
    if question.options:
        return {
            question.metric_of(option): average(float(each.answer == option) for each in answers)
            for option in question.options
        }
    return {question.name: average(float(each.answer) for each in answers)}
