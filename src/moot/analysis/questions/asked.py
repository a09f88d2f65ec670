"""One question, put to every run of a source. It is asked as a study's questions are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from moot.analysis.labels.choices import answer_field
from moot.analysis.labels.items import Item
from moot.analysis.questions.answers import Answer
from moot.analysis.questions.inquiry import Inquiry
from moot.engine import Question, Record
from moot.masking import masked
from moot.runs.source import Run, RunOutcome
from moot.safety import clip
from moot.study.config.plan import digest
from moot.trace import Trace

NOT_ASKED = "not asked yet"
_CHARACTERS_A_TOKEN = 3
_SHORTEST_STEP = 60


@dataclass
class Reading:
    """What the model made of one text. Copies of a log share it."""

    answer: Answer | None = None
    problem: str = NOT_ASKED


@dataclass(frozen=True)
class AskedRun:
    source: str
    outcome: RunOutcome
    name: str
    """Its item's, in a blind sample."""
    shortened: bool
    reading: Reading

    def record(self) -> dict[str, Any]:
        answer = self.reading.answer
        found: dict[str, Any] = {"answer": None, "reason": "", "quote": "", "agent": None, "step": None}
        if answer:
            found = dict(
                zip(found, (answer.answer, answer.reason, answer.quote, answer.seat, answer.step), strict=True)
            )
        doubts = {"shortened": self.shortened, "problem": self.reading.problem}
        return masked({"source": self.source, "outcome": self.outcome, **found, **doubts})


@dataclass(frozen=True)
class RunJob:
    item: Item
    purpose: str
    reading: Reading

    def items(self) -> Iterator[Item]:
        yield self.item

    def save(self, items: Sequence[Item], answers: Sequence[Record | str]) -> None:
        (reply,) = answers
        self.reading.answer, self.reading.problem = (
            (None, reply) if isinstance(reply, str) else (self.item.read(reply), "")
        )


@dataclass
class Asking:
    question: Question
    context: int
    """The tokens that a prompt may take."""
    runs: list[AskedRun] = field(default_factory=list)
    """All that have been reached so far."""
    _readings: dict[str, Reading] = field(default_factory=dict)

    def named_items(self, runs: Iterable[Run]) -> Iterator[tuple[str, Item]]:
        """An item for each different text. Its name hides its run."""
        for run in runs:
            whole = masked(run.trace)
            inquiry = Inquiry(self.question, trace := _fitted(whole, self.context * _CHARACTERS_A_TOKEN))
            request = inquiry.request()
            name = "q" + digest(request.messages(), self.question.answer)
            is_new = name not in self._readings
            reading = self._readings.setdefault(name, Reading())
            self.runs.append(AskedRun(run.trace.source, run.outcome, name, trace is not whole, reading))
            if is_new:
                yield name, Item(name, 0, request, [answer_field(self.question)], inquiry.read, inquiry.objection)

    def jobs(self, runs: Iterable[Run], model: str, settings: Mapping[str, Any]) -> Iterator[RunJob]:
        purpose = f"ask:{digest(model, dict(settings))}"
        return (RunJob(item, purpose, self._readings[name]) for name, item in self.named_items(runs))


def _fitted(trace: Trace, room: int) -> Trace:
    """The longest steps lose their middles, until all fit."""
    lengths = sorted(len(text) for text in (trace.task, *(step.text for step in trace.steps)))
    if sum(lengths) <= room:
        return trace
    for place, length in enumerate(lengths):
        if length > (most := room // (len(lengths) - place)):
            break
        room -= length
    most = max(most, _SHORTEST_STEP)
    steps = tuple(replace(step, text=clip(step.text, most)) for step in trace.steps)
    return replace(trace, task=clip(trace.task, most), steps=steps)
