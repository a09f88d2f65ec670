"""The one set-up of store, budget and client, for all work that calls models."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from moot.errors import InputError
from moot.models import ModelConfig, Models
from moot.models.settings import checked_settings
from moot.monitor import Progress, is_dry_run, monitor
from moot.store import Database
from moot.store.batches import BatchingJournal
from moot.store.journal import checked_budget
from moot.study.config import keys
from moot.study.config.grid import model_configs
from moot.study.cost.dry_run import Estimated, StandInModels, estimate_work

T = TypeVar("T")
Assignments = Mapping[str, Any] | Sequence[str] | None
"""Dotted keys with their values, or `KEY=VALUE` texts as a command line has them."""


def as_texts(given: Assignments) -> Sequence[str]:
    return keys.assignments(given) if isinstance(given, Mapping) else given or ()


@dataclass(frozen=True)
class Session:
    budget: float | None = None
    concurrency: int | None = None
    overrides: Assignments = None
    """`models.NAME.KEY` keys, laid over a study's `[models]` tables."""
    batch: bool = False
    """Whether calls go through the provider's batch API."""
    own_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By model, those that `split_settings` took out. They are checked before any call."""

    def __post_init__(self) -> None:
        checked_budget(self.budget)

    @property
    def must_ask(self) -> bool:
        return self.budget is None and monitor().can_ask and not is_dry_run()

    def approve(self, size: str) -> None:
        """With no budget, at a terminal, show the size of a paid job and ask first."""
        if self.must_ask:
            monitor().ask(f"{size} No --budget is set.".strip())

    def split_settings(self, model: str) -> tuple[dict[str, Any], Self]:
        """For work with one model of its own: that model's `settings.KEY` overrides, and the session without them."""
        parsed = [(text, *keys.parse_assignment("--set", text)) for text in as_texts(self.overrides)]
        own = {key: keys.parse_value(value) for _, key, value in parsed if key[0] == "settings"}
        others = [text for text, key, _ in parsed if key[0] != "settings"]
        settings = checked_settings(model, keys.nest(keys.under(own, "settings")))
        return settings, replace(self, overrides=others, own_settings={**self.own_settings, model: settings})

    def model_configs(self, configs: Mapping[str, ModelConfig] | None) -> Mapping[str, ModelConfig]:
        return model_configs(configs or {}, as_texts(self.overrides))

    def run(
        self,
        work: Callable[[Models], Awaitable[T]],
        database: Database,
        progress: Progress,
        configs: Mapping[str, ModelConfig] | None = None,
        *,
        elsewhere: bool = False,
        only_asks: bool = False,
    ) -> T:
        """Do the work with a client whose calls are kept in the database, and held to the budget.

        Work that `only_asks` touches nothing but models and the database, so a dry run can do it with stand-ins.
        """
        configs = self.model_configs(configs)
        self._check_settings(configs)
        journal = BatchingJournal(database, self.budget)
        progress.usage = journal.now
        models = (StandInModels if is_dry_run() else Models)(
            journal,
            configs,
            concurrency=self.concurrency,
            need_prices=self.budget is not None,
            notify=monitor().notify,
            elsewhere=elsewhere or is_dry_run(),
            batches=journal,
            batch=self.batch,
        )
        if isinstance(models, StandInModels):
            if not only_asks:
                raise InputError("This work has no dry run.")
            raise Estimated(estimate_work(work, models, journal, progress))

        async def with_models() -> T:
            async with models:
                return await work(models)

        return monitor().wait(with_models(), progress, database.path)

    def _check_settings(self, configs: Mapping[str, ModelConfig]) -> None:
        for model, settings in self.own_settings.items():
            if settings and not model.startswith("local:"):
                from moot.models.preview import objection

                if problem := objection(model, configs.get(model, ModelConfig()), settings):
                    raise InputError(problem)
