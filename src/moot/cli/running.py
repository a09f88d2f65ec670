"""Runs a plan with its progress display, for `run` and `demo`, or says what it would take."""

from difflib import get_close_matches
from pathlib import Path

from moot.cli.estimate_view import emit_estimate, print_estimate, summary
from moot.cli.paying import see_through
from moot.cli.terminal import confirm_spending, must_ask, notify
from moot.study.config.plan import StudyPlan
from moot.study.cost.estimate import estimate
from moot.study.run.runner import run_plan
from moot.study.run.scheduler import Progress


def play(
    plan: StudyPlan,
    store: Path,
    *,
    budget: float | None = None,
    concurrency: int | None = None,
    cluster: str | None = None,
) -> None:
    _warn_of_stray_tables(plan)
    if must_ask(budget) and any(setup.models for setup in plan.setups.values()):
        expected = estimate(plan, store, concurrency=concurrency)
        if any(model.dollars is None or model.dollars.high for model in expected.models):
            confirm_spending(summary(expected), budget)
    progress = Progress()
    work = run_plan(plan, store, progress, budget=budget, concurrency=concurrency, cluster=cluster, notify=notify)
    see_through(work, store, progress, live=not any(setup.has_human for setup in plan.setups.values()))


def preview(plan: StudyPlan, store: Path, *, budget: float | None, concurrency: int | None, as_json: bool) -> None:
    _warn_of_stray_tables(plan)
    expected = estimate(plan, store, budget=budget, concurrency=concurrency)
    if as_json:
        emit_estimate(expected)
    else:
        print_estimate(expected, store)


def _warn_of_stray_tables(plan: StudyPlan) -> None:
    untabled = sorted({model for setup in plan.setups.values() for model in setup.models} - plan.models.keys())
    for name in plan.models:
        unused = all(name not in setup.models for setup in plan.setups.values())
        if unused and (near := get_close_matches(name, untabled, n=1, cutoff=0.8)):
            notify(f'No player uses [models."{name}"]. Was it meant for {near[0]}?')
