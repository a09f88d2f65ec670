"""What work would cost, and what a store has spent."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, ParamSpec, cast, get_args

from moot.errors import InputError, suggest
from moot.monitor import dry_running
from moot.store import Database
from moot.store.money import Hold, Money, change_holds
from moot.study.cost.dry_run import Estimated, WorkEstimate
from moot.study.cost.estimate import StudyEstimate

P = ParamSpec("P")


def dry_run(work: Callable[P, object], /, *arguments: P.args, **options: P.kwargs) -> WorkEstimate | StudyEstimate:
    """What `work(...)` would ask of models, as `--dry-run` says it. No call is made, and no store changes.

    `work` is one of Moot's functions or methods that take a `budget`. The result's `records()` are the lines of JSON.
    """
    try:
        with dry_running():
            work(*arguments, **options)
    except Estimated as ended:
        return cast(WorkEstimate | StudyEstimate, ended.args[0])
    return WorkEstimate("runs", 0, {})


def spending(
    store: str | Path, *, hold: str | None = None, release: bool = False, forget_batches: bool = False
) -> dict[str, Any]:
    """What a store has spent and holds, after any change, as `moot spending --json` prints it."""
    if hold not in (None, *get_args(Hold)):
        raise InputError(f"There is no way to hold called '{hold}'. {suggest(str(hold), get_args(Hold))}")
    changes = bool(hold or release or forget_batches)
    with Database(Path(store), "write" if changes else "read") as database:
        if changes:
            change_holds(database, cast(Hold | None, hold), release=release, forget_batches=forget_batches)
        return asdict(Money(database).spending())
