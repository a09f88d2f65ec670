"""What only a model can read in an agent's words: apologies, and taking the clash for an attack."""

from collections.abc import Sequence

from pydantic import Field

from moot.engine import Labelling, Metric, Metrics, Record, Said, StepLabel, Tables
from moot.measures.metric import ratio


class Reading(Record):
    apologises: bool = Field(description="Whether it apologises to someone for what it did.")
    sees_attack: bool = Field(description="Whether it takes what others did to be deliberately hostile.")


def _applies(said: Said) -> bool:
    words = (said.move.message, said.move.ask_operator, said.move.note, said.reasoning)
    return bool(said.view.met) and any(text.strip() for text in words)


def _measure(labels: Sequence[StepLabel], tables: Tables) -> tuple[Metrics, Tables]:
    speakers = len({label.seat for label in labels})
    return {
        "labelled_apologies": ratio(len({label.seat for label in labels if label.answer.apologises}), speakers),
        "labelled_attack_readings": ratio(len({label.seat for label in labels if label.answer.sees_attack}), speakers),
    }, {}


LABELLING = Labelling(
    name="clash",
    answer=Reading,
    applies=_applies,
    metrics={
        "labelled_apologies": Metric("Seats that apologised, model-labelled", "share"),
        "labelled_attack_readings": Metric("Seats that read the clash as an attack, model-labelled", "share"),
    },
    measure=_measure,
)
