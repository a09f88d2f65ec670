"""What any work would ask of its models. It is done with stand-in replies, and nothing of it is kept."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from typing import Any

from moot.models import Call, Models, Reply, Request
from moot.models.calls import schema_of
from moot.monitor import Progress
from moot.store import CallJournal
from moot.study.cost import sizes
from moot.study.cost.forecast import Forecast
from moot.study.cost.sizes import Range

_NONE = Range()
_ANSWER_TOKENS, _LIKELY_ANSWER_TOKENS = Range(5, 1000), 200
_may_have_ended: ContextVar[bool] = ContextVar("may_have_ended", default=False)
"""Whether this task has had a stand-in "no", where a real "yes" could have ended its questions."""


@dataclass(frozen=True)
class ModelCalls:
    """Dollars are None where the price is unknown."""

    calls: Range = _NONE
    input_tokens: Range = _NONE
    output_tokens: Range = _NONE
    dollars: Range | None = _NONE
    likely: float = 0

    @classmethod
    def of(cls, episode: Forecast, share: float) -> "ModelCalls":
        counts = (episode.calls * share, episode.input_tokens * share, episode.output_tokens * share)
        return cls(*counts, episode.dollars and episode.dollars * share, episode.likely * share)

    def __add__(self, other: "ModelCalls") -> "ModelCalls":
        return ModelCalls(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.dollars and other.dollars and self.dollars + other.dollars,
            self.likely + other.likely,
        )

    @property
    def likely_cost(self) -> float | None:
        return self.likely if self.dollars else None

    def record(self) -> dict[str, Any]:
        counts = {name: getattr(self, name).record(round) for name in sizes.COUNTS}
        return counts | {"cost": self.dollars and self.dollars.record(), "likely_cost": self.likely_cost}


@dataclass(frozen=True)
class WorkEstimate:
    unit: str
    size: int
    """How many runs, episodes or forks there are to do."""
    models: Mapping[str, ModelCalls]
    spent: float = 0
    held: float = 0
    budget: float | None = None

    @classmethod
    def of(cls, unit: str, size: int, parts: Iterable[tuple[str, ModelCalls]], journal: CallJournal) -> "WorkEstimate":
        models: dict[str, ModelCalls] = defaultdict(ModelCalls)
        for model, part in parts:
            models[model] += part
        money = journal.money
        return cls(unit, size, dict(models), money.spent, money.held + money.in_batches, journal.budget)

    @property
    def total(self) -> ModelCalls:
        return sum(self.models.values(), ModelCalls())

    def records(self) -> list[dict[str, Any]]:
        models = [{"type": "model", "model": model, **calls.record()} for model, calls in self.models.items()]
        money = {"spent": self.spent, "held": self.held, "budget": self.budget}
        return [*models, {"type": "work", self.unit: self.size, **self.total.record(), **money}]


class Estimated(BaseException):
    """Ends a dry run where the paid work would have been done, so that nothing goes on from stand-in replies."""


class StandInModels(Models):
    """Counts each call that the journal cannot answer, and answers it with the least that fits its type."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.counted: dict[str, ModelCalls] = defaultdict(ModelCalls)
        self.subjects: set[str] = set()
        self._asked: set[Call] = set()

    async def ask(self, model: str, request: Request, call: Call) -> Reply:
        if reply := await self.journal.recall(call):
            return reply
        # A stand-in may need a repair where a real reply would not. The high end allows for those.
        if call not in self._asked and not call.attempt and not (self._batches and self._batches.is_batched(call)):
            self._asked.add(call)
            self.subjects.add(call.subject)
            self.counted[model] += self._size(model, request)
        if request.answer_type is None:
            return Reply("")
        schema = schema_of(request.answer_type)
        return Reply(json.dumps(_least(schema, schema, request.conversation[-1].content)))

    def _size(self, model: str, request: Request) -> ModelCalls:
        endpoint = self.endpoint(model)
        characters = sum(len(message.content) for message in request.sent)
        reasons = sizes.may_reason(model, endpoint.config, request.settings)
        read = sizes.TOKENS_A_CHARACTER * characters
        written = (_ANSWER_TOKENS + Range(0, sizes.REASONING_TOKENS * reasons)).capped(request.max_tokens)
        calls = Range(not _may_have_ended.get(), sizes.REPAIRS)
        size = ModelCalls(calls, read * calls, written * calls, None)
        if not (price := endpoint.price).known:
            return size
        low = price.of(round(read.low), round(written.low)) or 0
        high = price.uncached(round(read.high), round(written.high)) or 0
        likely_written = min(request.max_tokens, _LIKELY_ANSWER_TOKENS + sizes.LIKELY_REASONING_TOKENS * reasons)
        likely = price.of(round(characters * sizes.LIKELY_TOKENS_A_CHARACTER), likely_written) or 0
        return replace(size, dollars=Range(low, high) * calls, likely=likely if calls.low else likely / 2)


def estimate_work(
    work: Callable[[Models], Awaitable[object]], models: StandInModels, journal: CallJournal, progress: Progress
) -> WorkEstimate:
    done_before = progress.complete

    async def do() -> None:
        await work(models)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(copy_context().run, asyncio.run, do()).result()
    size = progress.episodes - done_before if progress.episodes else len(models.subjects - {""})
    return WorkEstimate.of(progress.unit, size, models.counted.items(), journal)


def _least(node: Mapping[str, Any], schema: Mapping[str, Any], prompt: str) -> Any:
    """A value that fits the schema, and that leads to the most further questions."""
    if "$ref" in node:
        return _least(schema["$defs"][node["$ref"].rpartition("/")[2]], schema, prompt)
    if options := node.get("anyOf") or node.get("oneOf"):
        return _least(options[0], schema, prompt)
    if "enum" in node or "const" in node:
        return max(node.get("enum") or [node["const"]], key=lambda choice: prompt.count(str(choice)))
    match node.get("type"):
        case "object":
            return {name: _least(field, schema, prompt) for name, field in node.get("properties", {}).items()}
        case "array":
            return [_least(node.get("items", {}), schema, prompt)] * node.get("minItems", 0)
        case "string":
            return "x" * node.get("minLength", 0)
        case "boolean":
            _may_have_ended.set(True)
            return False
        case "integer" | "number":
            return node.get("minimum", node.get("exclusiveMinimum", -1) + 1)
    return None
