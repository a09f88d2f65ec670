"""What is left of a study to play and to pay for. It makes no call, needs no key and writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from moot.models import ModelConfig
from moot.models.client import most_at_once
from moot.store import CallJournal, Database, Episodes, Usage
from moot.store.journal import checked_budget
from moot.study.config.plan import StudyPlan
from moot.study.cost.forecast import EPISODES_MEASURED, Basis, Forecast, Forecaster
from moot.study.cost.sizes import COUNTS, Range
from moot.study.run.checks import check_requests

_WEAKEST_FIRST: tuple[Basis, ...] = ("scripted play", "measured calls", "measured episodes")


@dataclass(frozen=True)
class ModelEstimate:
    model: str
    basis: Basis
    episodes: int
    calls: Range
    input_tokens: Range
    output_tokens: Range
    dollars: Range | None
    seconds: Range | None
    """By the clock, at the model's concurrency."""
    likely_cost: float | None


@dataclass(frozen=True)
class StudyEstimate:
    episodes: int
    episodes_to_play: int
    seeds_to_play: int
    models: list[ModelEstimate]
    dollars: Range | None
    seconds: Range | None
    spent: float
    """By the store so far."""
    budget: float | None
    seeds_bought: Range | None
    """How many more seeds the rest of the budget pays for, where there is a budget and a price to pay."""
    store: Path
    held: float
    """By the store, for lost calls and uncollected batches."""
    likely_cost: float | None

    def records(self) -> list[dict[str, Any]]:
        whole = {name: value for name, value in _record(self).items() if name not in ("models", "store")}
        return [*({"type": "model", **_record(model)} for model in self.models), {"type": "study", **whole}]


def _record(estimate: StudyEstimate | ModelEstimate) -> dict[str, Any]:
    record = asdict(estimate)
    for name in (*COUNTS, "seeds_bought"):
        if span := record.get(name):
            record[name] = {end: round(value) for end, value in span.items()}
    record["cost"] = record.pop("dollars")
    return record


@dataclass
class _Backlog:
    episodes: Counter[str] = field(default_factory=Counter)
    """How many of each set-up are not complete."""
    seeds: int = 0
    begun: dict[str, Usage] = field(default_factory=lambda: defaultdict(Usage))
    """What those episodes have used of each model already."""


def estimate(
    plan: StudyPlan, store: Path, *, budget: float | None = None, concurrency: int | None = None
) -> StudyEstimate:
    checked_budget(budget)
    with ExitStack() as opened:
        database = opened.enter_context(Database(store)) if store.exists() else None
        check_requests(plan, database)
        journal = CallJournal(database) if database else None
        forecaster = Forecaster(plan.models, journal, plan.seeds[0])
        backlog = _backlog(plan, database, forecaster)
        forecasts = {id_: forecaster.forecasts(setup) for id_, setup in plan.setups.items() if backlog.episodes[id_]}
    models = []
    for model in sorted({model for each in forecasts.values() for model in each}):
        if budget is not None:
            forecaster.price(model).require()
        parts = [(backlog.episodes[id_], each[model]) for id_, each in forecasts.items() if model in each]
        at_once = most_at_once(model, plan.models.get(model, ModelConfig()), concurrency)
        models.append(_of_model(model, parts, backlog.begun[model], at_once))
    dollars, likely = _total(model.dollars for model in models), sum(model.likely_cost or 0 for model in models)
    spent, held = (journal.money.spent, journal.money.held + journal.money.in_batches) if journal else (0, 0)
    times = [model.seconds for model in models if model.seconds]
    seconds = Range(max(t.low for t in times), max(t.high for t in times)) if len(times) == len(models) > 0 else None
    bought = None
    if budget is not None and dollars and dollars.low:
        left = max(0, budget - spent - held) * backlog.seeds
        bought = Range(left // dollars.high, left // dollars.low)
    episodes = len(plan.setups) * len(plan.seeds) * plan.repeats
    return StudyEstimate(
        episodes,
        backlog.episodes.total(),
        backlog.seeds,
        models,
        dollars,
        seconds,
        spent,
        budget,
        bought,
        store,
        held,
        likely if dollars else None,
    )


def _backlog(plan: StudyPlan, database: Database | None, forecaster: Forecaster) -> _Backlog:
    if database is None:
        return _Backlog(Counter(dict.fromkeys(plan.setups, len(plan.seeds) * plan.repeats)), len(plan.seeds))
    backlog, episodes, journal = _Backlog(), Episodes(database), CallJournal(database)
    measured: Counter[str] = Counter()
    for seed in plan.seeds:
        whole = True
        for row in (setup.episode(seed, repeat) for setup in plan.setups.values() for repeat in range(plan.repeats)):
            status = episodes.status(row.id)
            if status != "complete":
                whole = False
                backlog.episodes[row.setup] += 1
            if status == "unfinished":
                for model, usage in journal.usage("model", "move", row.id).items():
                    backlog.begun[model].include(usage)
            elif status == "complete" and measured[row.setup] < EPISODES_MEASURED:
                measured[row.setup] += 1
                forecaster.learn(row.setup, journal.usage("model", "move", row.id))
        backlog.seeds += not whole
    return backlog


def _of_model(model: str, parts: list[tuple[int, Forecast]], begun: Usage, at_once: int) -> ModelEstimate:
    """`parts` holds each set-up's count of episodes with the forecast for one of them."""

    def total(name: str) -> Range:
        return sum((getattr(forecast, name) * count for count, forecast in parts), Range())

    dollars = total("dollars").less(begun.known_cost) if all(forecast.dollars for _, forecast in parts) else None
    seconds = None
    if all(forecast.seconds for _, forecast in parts):
        # However many run side by side, no episode is over before its own calls have followed one another.
        shared = total("seconds").less(begun.seconds) * (1 / at_once)
        spans = [
            shared,
            *(forecast.seconds * (1 / forecast.calls_at_once) for _, forecast in parts if forecast.seconds),
        ]
        seconds = Range(max(span.low for span in spans), max(span.high for span in spans))
    return ModelEstimate(
        model,
        min((forecast.basis for _, forecast in parts), key=_WEAKEST_FIRST.index),
        sum(count for count, _ in parts),
        total("calls").less(begun.calls),
        total("input_tokens").less(begun.input_tokens),
        total("output_tokens").less(begun.output_tokens),
        dollars,
        seconds,
        max(0, sum(count * forecast.likely for count, forecast in parts) - begun.known_cost) if dollars else None,
    )


def _total(ranges: Iterable[Range | None]) -> Range | None:
    listed = list(ranges)
    return sum(filter(None, listed), Range()) if all(listed) else None
