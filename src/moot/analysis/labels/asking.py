"""Asks a model for the labels that a store lacks. The journal keeps each reply, so none is paid for twice."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from moot.analysis.labels.items import Item, LabelTask
from moot.engine import Record
from moot.errors import MootError
from moot.models import Call, Models, OverBudget, PromptTooLong, ProviderFailure, TypedAnswer, ask_typed
from moot.monitor import Progress
from moot.store import EpisodeRow
from moot.store.labels import Labeller, Labels, StoredLabel


class Job(Protocol):
    """The items of one run, which are saved together."""

    @property
    def purpose(self) -> str:
        """What the journal files its calls under."""

    def items(self) -> Iterable[Item]: ...

    def save(self, items: Sequence[Item], answers: Sequence[Record | str]) -> None:
        """Each answer is a label, or the fault that left none."""


@dataclass(frozen=True)
class LabelJob:
    """An episode that a labeller has yet to finish."""

    task: LabelTask
    labeller: Labeller
    row: EpisodeRow

    @property
    def purpose(self) -> str:
        return f"label:{self.labeller.id}"

    def items(self) -> Iterable[Item]:
        return self.task.items(self.row)

    def save(self, items: Sequence[Item], answers: Sequence[Record | str]) -> None:
        stored, readings = [], []
        for item, answer in zip(items, answers, strict=True):
            if isinstance(answer, str):
                stored.append(StoredLabel(item.place, None, answer))
            else:
                stored.append(StoredLabel(item.place, answer.model_dump_json(), None))
                readings.append(item.read(answer))
        labels = Labels(self.task.archive.database)
        labels.save(self.labeller, self.row.id, stored, *self.task.measure(self.row, readings))


def jobs_for(task: LabelTask, labeller: Labeller) -> list[LabelJob]:
    done = Labels(task.archive.database).metrics(labeller)
    return [LabelJob(task, labeller, row) for row in task.episodes if row.id not in done]


def count_items(jobs: Sequence[LabelJob]) -> int:
    """Fills in every question, so a broken prompt is found before any is paid for."""
    return sum(1 for job in jobs for _ in job.items())


class LabelRunner:
    def __init__(self, models: Models, model: str, settings: Mapping[str, Any], progress: Progress) -> None:
        self._models, self._endpoint, self._progress = models, models.endpoint(model), progress
        self._model, self._settings = model, settings
        self._over_budget = False
        self._open, self._answered = 0, asyncio.Event()

    async def label(self, jobs: Iterable[Job]) -> None:
        """An episode begins once few calls are open, so memory follows the calls in flight."""
        try:
            async with asyncio.TaskGroup() as group:
                for job in jobs:
                    while self._open >= 2 * self._endpoint.limiter.most:
                        self._answered.clear()
                        await self._answered.wait()
                    if self._over_budget or self._endpoint.stopped:
                        break
                    items = list(job.items())
                    self._open += len(items)
                    asked = [group.create_task(self._ask(job.purpose, item)) for item in items]
                    group.create_task(self._save_when_answered(job, items, asked))
        except* MootError as errors:
            raise errors.exceptions[0] from None

    async def _save_when_answered(
        self, job: Job, items: Sequence[Item], asked: Sequence[Awaitable[Record | str | None]]
    ) -> None:
        if len(answers := [answer for each in asked if (answer := await each) is not None]) == len(items):
            job.save(items, answers)
            self._progress.complete += 1

    async def _ask(self, purpose: str, item: Item) -> Record | str | None:
        """The label, or the fault that left none, or None where the call must be made again later."""
        request = item.with_settings(self._settings)
        call = Call(item.episode, item.place, purpose=purpose)
        try:
            answer: TypedAnswer[Record] = await ask_typed(self._models, self._model, request, call, item.objection)
        except PromptTooLong:
            return "too long"
        except ProviderFailure as failure:
            self._over_budget |= isinstance(failure, OverBudget)
            self._progress.problems[str(failure)] += 1
            return None
        finally:
            self._open -= 1
            self._answered.set()
        return answer.fault or answer.value
