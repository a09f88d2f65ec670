"""Moot for notebooks and scripts. Import these names from `moot`."""

import asyncio
import warnings
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from moot.analysis.records import result_records
from moot.analysis.results import results_of
from moot.analysis.tables import episode_table
from moot.blame.logs import Case, Ranking, choose_method
from moot.blame.methods.judges import Judge, Unjudged, judge_log
from moot.blame.methods.ledger import Ledger
from moot.blame.methods.ledger.stored import Options, ledgers, verdict_of
from moot.blame.methods.ranker import Passing, Ranker
from moot.blame.verdict import Verdict
from moot.errors import InputError
from moot.models import ModelConfig, Models
from moot.readers import log_files, read
from moot.store import CallJournal, Database
from moot.study.archive import Archive
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan, model_configs
from moot.study.config.keys import assignments
from moot.study.run.runner import run_plan
from moot.study.run.scheduler import Progress
from moot.trace import Trace

T = TypeVar("T")

# Stated, so that a table has its columns and their types even where it has no data.
_ESTIMATE = {"mean": float, "low": float, "high": float, "n": int}
_CONDITIONS = {
    **dict.fromkeys(("game", "condition", "label", "metric"), str),
    **_ESTIMATE,
    **dict.fromkeys(("unfinished", "invalid_moves"), int),
}
_EFFECTS = {
    **dict.fromkeys(("game", "metric", "kind", "factor", "level", "baseline", "within", "against"), str),
    **_ESTIMATE,
    "p": float,
    "p_holm": float,
    "seeds_needed": int,
    "confounded": str,
}
_STEPS = {"step": int, "seat": str, "round": int, "move": str, "fault": str, "reason": str}


class Store:
    """A study's store, read afresh at each call. Get one from `run_study` or `open_store`."""

    def __init__(self, path: str | Path, *, trust: bool = False) -> None:
        self.path = Path(path)
        self._trust = trust

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def episodes(self) -> pl.DataFrame:
        """A row for each episode, with the columns of `moot export`."""
        with self._open() as archive:
            return episode_table(archive)

    def conditions(self, metric: str = "score") -> pl.DataFrame:
        """A row for each condition: the metric's `mean`, its interval from `low` to `high`, and `n` seeds."""
        return pl.DataFrame(self._records("condition", metric), _CONDITIONS)

    def effects(self, metric: str = "score") -> pl.DataFrame:
        """A row for each effect, paired by seed, with the fields of `moot results --json`."""
        rows = self._records("effect", metric)
        for row in rows:
            for name in ("within", "against"):
                row[name] = ", ".join(f"{factor}={level}" for factor, level in row[name].items()) or None
        return pl.DataFrame(rows, _EFFECTS)

    def steps(self, episode: str) -> pl.DataFrame:
        """A row for each step of an episode: `step`, `seat`, `round`, `move` (JSON), `fault` and `reason`."""
        with self._open() as archive:
            steps = archive.episodes.steps(archive.episodes.find(episode).id)
        return pl.DataFrame([asdict(step) for step in steps], _STEPS)

    def blame(self, episode: str, metric: str = "score") -> Verdict:
        """The ledger's verdict on an episode. Each suspect's `weight` is its charge."""
        id_, ledger = self._ledger(episode, metric)
        return verdict_of(ledger, f"{self.path}#{id_}")

    def charges(self, episode: str, metric: str = "score") -> pl.DataFrame:
        """The episode's ledger: a row for each `step`, `seat` and `part`, with its `charge`."""
        _, ledger = self._ledger(episode, metric)
        rows = [(c.step, c.seat, part, amount) for c in ledger.charges for part, amount in c.by_part.items()]
        schema = {"step": pl.Int64, "seat": pl.String, "part": pl.String, "charge": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row")

    def _open(self) -> Archive:
        return Archive(self.path, trust=self._trust)

    def _records(self, kind: str, metric: str) -> list[dict[str, Any]]:
        with self._open() as archive:
            return [record for record in result_records(results_of(archive, metric)) if record["type"] == kind]

    def _ledger(self, episode: str, metric: str) -> tuple[str, Ledger]:
        with self._open() as archive:
            row = archive.episodes.find(episode)
            (ledger,) = ledgers(archive, [row], Options(metric))
        if isinstance(ledger, InputError):
            raise ledger
        return row.id, ledger


def run_study(
    study: str | Path,
    *,
    out: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    budget: float | None = None,
    concurrency: int | None = None,
) -> Store:
    """Play or resume a study, as `moot run` does, and return its store. Unfinished episodes raise a warning.

    `set` and `vary` map dotted keys to a value and to a list of levels. It never asks before spending.
    """
    plan = make_plan(read_study(str(study), assignments(set or {}), assignments(vary or {}), _warn))
    store, progress = Path(out or f"{plan.name}.moot"), Progress()
    _wait_for(run_plan(plan, store, progress, budget=budget, concurrency=concurrency, notify=_warn))
    if progress.complete < progress.episodes:
        _warn(" ".join([f"{progress.episodes - progress.complete} episodes are unfinished.", *progress.problems]))
    return Store(store, trust=True)


def open_store(path: str | Path, *, trust: bool = False) -> Store:
    """Open a store. With `trust`, a game that it names as `python:MODULE:NAME` may be imported."""
    with Archive(Path(path)):
        return Store(path, trust=trust)


def read_log(path: str | Path, *, agent_key: str | None = None) -> list[Trace]:
    """The runs in a log file, or in all the logs of a folder. The format is recognised from the content."""
    return [trace for file in log_files([path]) for trace in read(file, agent_key=agent_key)]


def blame_log(
    trace: Trace,
    *,
    method: str | None = None,
    model: str | None = None,
    answer: str | None = None,
    passing: Sequence[Trace] = (),
    weights: str | Path | None = None,
    budget: float | None = None,
    set: Mapping[str, Any] | None = None,
    store: str | Path = "verdicts.moot",
) -> Verdict:
    """Name the agent and step at fault in a run, as `moot blame` does: by the ranker, or by `model`.

    A model's replies are kept in `store`. `set` takes `models.NAME.KEY` keys, such as its prices.
    """
    method = choose_method(method, model)
    ranker = Ranker.load(Path(weights) if weights else None)
    case = Case(trace, answer)
    ranked = Ranking(ranker, Passing.of(passing) if passing else None)(case)
    if model is None or case.passed:
        return ranked
    configs: Mapping[str, ModelConfig] = model_configs({}, assignments(set or {}))

    async def ask() -> Verdict:
        with Database(Path(store), "create") as database:
            async with Models(CallJournal(database, budget), configs, need_prices=budget is not None) as models:
                judged = await judge_log(method, models, Judge(model), trace, ranked, answer)
        if judged.verdict is None:
            raise Unjudged(f"{trace.source} is unjudged: {judged.problem}")
        return judged.verdict

    return _wait_for(ask())


def _warn(notice: str) -> None:
    warnings.warn(notice, stacklevel=3)


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run the work on a loop of its own, since a notebook's is busy with the caller. An interrupt cancels it."""
    begun: Future[asyncio.Task[T]] = Future()

    async def run() -> T:
        begun.set_result(task := asyncio.ensure_future(work))
        return await task

    with ThreadPoolExecutor(1) as thread:
        finished = thread.submit(asyncio.run, run())
        try:
            return finished.result()
        except KeyboardInterrupt:
            begun.result().get_loop().call_soon_threadsafe(begun.result().cancel)
            raise
