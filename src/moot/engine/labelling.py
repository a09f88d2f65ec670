"""What a game lets a model be asked about its steps, after play."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moot.engine.moves import Record
from moot.measures.metric import Metric, Metrics, Tables


@dataclass(frozen=True, slots=True)
class Said:
    """A step as it is offered for labelling."""

    seat: str
    view: Any
    move: Any
    reasoning: str


@dataclass(frozen=True, slots=True)
class StepLabel:
    """The answer given about one step."""

    step: int
    seat: str
    round: int
    answer: Any


@dataclass(frozen=True, slots=True)
class Labelling:
    """A question about single steps, with a typed answer, and the metrics that the answers yield."""

    name: str
    """The question is the template `label_NAME`, which is given the step as `said`."""
    answer: type[Record]
    applies: Callable[[Said], bool]
    """Whether the step holds anything to label."""
    metrics: Mapping[str, Metric]
    measure: Callable[[Sequence[StepLabel], Tables], tuple[Metrics, Tables]]
    """Turns one episode's labels and its own tables into the metrics, and any further tables."""
    answer_for: Callable[[Said], type[Record]] | None = None
    """The answer's type for one step, where it depends on the parameters. `answer` is then that of the defaults."""
