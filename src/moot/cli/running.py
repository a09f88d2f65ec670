"""Runs a plan with its progress display, for `run` and `demo`."""

import asyncio
from difflib import get_close_matches
from pathlib import Path

from moot.cli.progress import showing
from moot.cli.terminal import confirm_spending, notify
from moot.errors import MootError
from moot.study.plan import Plan
from moot.study.runner import run_plan
from moot.study.scheduler import Progress


def play(plan: Plan, store: Path, *, budget: float | None = None, concurrency: int | None = None) -> None:
    used = sorted({model for setup in plan.setups.values() for model in setup.models})
    for unused in sorted(plan.models.keys() - set(used)):
        if near := get_close_matches(unused, [model for model in used if model not in plan.models], n=1, cutoff=0.8):
            notify(f'No player uses [models."{unused}"]. Was it meant for {near[0]}?')
    if paid := [model for model in used if not model.startswith("local:")]:
        episodes = len(plan.conditions) * len(plan.seeds) * plan.repeats
        confirm_spending(f"This study has {episodes:,} episodes, played by {', '.join(paid)}.", budget)
    progress = Progress()
    try:
        with showing(progress, live=not any(setup.has_human for setup in plan.setups.values())):
            asyncio.run(run_plan(plan, store, progress, budget=budget, concurrency=concurrency, notify=notify))
    except KeyboardInterrupt:
        raise MootError(f"Interrupted. All that was played is in {store}; the same command resumes it.") from None
    for problem, _ in progress.problems.most_common(10):
        notify(problem)
