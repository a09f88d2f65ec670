"""Plays studies, or says what they would take."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from moot import games
from moot.api.store import Store
from moot.monitor import is_dry_run, monitor
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan
from moot.study.config.hints import hint_caveats
from moot.study.config.plan import StudyPlan
from moot.study.config.shipped import change_notice
from moot.study.cost.dry_run import Estimated
from moot.study.cost.estimate import StudyEstimate, estimate
from moot.study.cost.wording import summary
from moot.study.run.runner import run_plan
from moot.study.run.session import Assignments, Session, as_texts

Factors = Mapping[str, Sequence[Any]] | Sequence[str] | None


def run_study(
    study: str | Path,
    *,
    out: str | Path | None = None,
    set: Assignments = None,
    vary: Factors = None,
    budget: float | None = None,
    concurrency: int | None = None,
    cluster: str | None = None,
) -> Store:
    """Play or resume a study, as `moot run` does, and return its store. Unfinished episodes raise a warning.

    `set` and `vary` map dotted keys to a value and to a list of levels. It never asks before spending.
    """
    (plan, store), session = _planned(study, out, set, vary), Session(budget, concurrency)
    if is_dry_run():
        raise Estimated(estimate(plan, store, budget=budget, concurrency=concurrency))
    if session.must_ask and any(setup.models for setup in plan.setups.values()):
        expected = estimate(plan, store, concurrency=concurrency)
        if any(model.dollars is None or model.dollars.high for model in expected.models):
            session.approve(summary(expected))
    run_plan(plan, store, session, cluster)
    return Store(store, trust=True)


def estimate_study(
    study: str | Path,
    *,
    out: str | Path | None = None,
    set: Assignments = None,
    vary: Factors = None,
    budget: float | None = None,
    concurrency: int | None = None,
) -> StudyEstimate:
    """What `run_study` would take, with no call. Its `records()` are the lines of `moot run --dry-run --json`."""
    return estimate(*_planned(study, out, set, vary), budget=budget, concurrency=concurrency)


def _planned(study: str | Path, out: str | Path | None, sets: Assignments, vary: Factors) -> tuple[StudyPlan, Path]:
    plan = make_plan(read_study(str(study), as_texts(sets), as_texts(vary), monitor().notify))
    used = {model for setup in plan.setups.values() for model in setup.models}
    for name in sorted(plan.models.keys() - used):
        if near := get_close_matches(name, sorted(used - plan.models.keys()), n=1, cutoff=0.8):
            monitor().notify(f'No player uses [models."{name}"]. Was it meant for {near[0]}?')
    store = Path(out or f"{plan.name}.moot")
    if not Path(study).is_file() and (notice := change_notice(plan, store)):
        monitor().notify(notice)
    for game, facts in plan.games.items():
        for caveat in hint_caveats(plan, game, games.find(facts.source), models_only=True):
            monitor().notify(f"{game}: {caveat}")
    return plan, store
