"""All that can be done with a study's store."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from moot.blame.methods.ledger import EFFORT
from moot.blame.methods.ledger.blamed import BlamedStore, Confirmation, blame_store
from moot.blame.methods.ledger.stored import Options
from moot.blame.verdict import Verdict
from moot.errors import InputError
from moot.study.archive import Archive
from moot.study.run.forks import ForkPoint, play_forks
from moot.study.run.session import Assignments, Session

# The table libraries are imported where they are used, so that they weigh on neither a dry run nor play.
if TYPE_CHECKING:
    from polars import DataFrame

    from moot.analysis.records import StudyResults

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
_CHARGES = {"step": int, "seat": str, "part": str, "charge": float}


class Store:
    """A study's store, read afresh at each call. Get one from `run_study` or `open_store`."""

    def __init__(self, path: str | Path, *, trust: bool = False) -> None:
        self.path = Path(path)
        self._trust = trust

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def results(self, metric: str = "score") -> "StudyResults":
        """Its `records()` are the lines of `moot results --json`."""
        from moot.analysis.records import StudyResults

        with self._open() as archive:
            return StudyResults.of(archive, metric)

    def episodes(self) -> "DataFrame":
        """A row for each episode, with the columns of `moot export`."""
        from moot.analysis.tables import episode_table

        with self._open() as archive:
            return episode_table(archive)

    def conditions(self, metric: str = "score") -> "DataFrame":
        """A row for each condition: the metric's `mean`, its interval from `low` to `high`, and `n` seeds."""
        return _table([row for row in self.results(metric).records() if row["type"] == "condition"], _CONDITIONS)

    def effects(self, metric: str = "score") -> "DataFrame":
        """A row for each effect, paired by seed, with the fields of `moot results --json`."""
        rows = [row for row in self.results(metric).records() if row["type"] == "effect"]
        for row in rows:
            for name in ("within", "against"):
                row[name] = ", ".join(f"{factor}={level}" for factor, level in row[name].items()) or None
        return _table(rows, _EFFECTS)

    def steps(self, episode: str) -> "DataFrame":
        """A row for each step of an episode: `step`, `seat`, `round`, `move` (JSON), `fault` and `reason`."""
        with self._open() as archive:
            return _table(list(map(asdict, archive.episodes.steps(archive.episodes.find(episode).id))), _STEPS)

    def calls(self, episode: str, step: int | None = None) -> list[dict[str, Any]]:
        """What models were sent and what they said: `step`, `attempt`, `model`, `messages` and `reply`."""
        with self._open() as archive:
            return list(map(asdict, archive.calls(archive.episodes.find(episode), step)))

    def blame(self, episode: str, metric: str = "score") -> Verdict:
        """The ledger's verdict on an episode. Each suspect's `weight` is its charge."""
        return self.ledgers(episode, metric=metric).episodes[0].verdict

    def charges(self, episode: str, metric: str = "score") -> "DataFrame":
        """The episode's ledger: a row for each `step`, `seat` and `part`, with its `charge`."""
        rows = [
            {"step": charge.step, "seat": charge.seat, "part": part, "charge": amount}
            for charge in self.ledgers(episode, metric=metric).episodes[0].ledger.charges
            for part, amount in charge.by_part.items()
        ]
        return _table(rows, _CHARGES)

    def ledgers(
        self,
        episode: str | None = None,
        *,
        metric: str = "score",
        futures: int = 0,
        thorough: bool = False,
        confirm: bool = False,
        suspects: int = 3,
        plays: int = 5,
        budget: float | None = None,
        concurrency: int | None = None,
        set: Assignments = None,
    ) -> BlamedStore:
        """Blame one episode or all. The result's `records()` are the lines of `moot blame --json`."""
        how = Confirmation(suspects, plays, Session(budget, concurrency, set)) if confirm else None
        with self._open("write" if confirm else "read") as archive:
            return blame_store(archive, episode, Options(metric, futures, inf if thorough else EFFORT), how)

    def fork(
        self,
        episode: str,
        step: int,
        *,
        move: Mapping[str, Any] | str | None = None,
        player: str | None = None,
        repeat: int = 0,
        budget: float | None = None,
        set: Assignments = None,
    ) -> dict[str, Any]:
        """Go on from a step with another move or another player, and return the line of `moot fork --json`."""
        if (move is None) == (player is None):
            raise InputError("Give either --move JSON or --player PLAYER.")
        with self._open("write") as archive:
            point = ForkPoint(archive, parent := archive.episodes.find(episode), step)
            if move is None:
                planned = point.with_player(archive.player(parent, player or ""), repeat)
            else:
                planned = point.with_move(point.parse_move(move if isinstance(move, str) else json.dumps(move)), repeat)
            (row,) = play_forks(archive, [planned], Session(budget, overrides=set))
        scores = {"score": (row.result or {}).get("score"), "parent_score": (parent.result or {}).get("score")}
        rebuilt = {"diverged": row.result["diverged"]} if row.result and "diverged" in row.result else {}
        return {"episode": row.id, "parent": parent.id, "step": step, "status": row.status} | scores | rebuilt

    def label(
        self,
        model: str,
        *,
        budget: float | None = None,
        concurrency: int | None = None,
        set: Assignments = None,
        batch: bool = False,
    ) -> bool:
        """Have a model label what it has not labelled yet, and return whether every episode is done."""
        from moot.analysis.labels.work import label_with

        with self._open("write") as archive:
            return label_with(archive, model, Session(budget, concurrency, set, batch))

    def labellers(self) -> list[dict[str, Any]]:
        """How far labelling has come, as `moot label --json` prints it."""
        from moot.analysis.labels.work import state_records

        with self._open() as archive:
            return list(state_records(archive))

    def label_sample(self, to: str | Path, size: int = 50) -> int:
        """Write a blind sample as CSV, for a person to fill in, and return how many steps it has."""
        from moot.analysis.labels.sample import write_sample
        from moot.analysis.labels.tasks import label_tasks

        with self._open() as archive:
            return write_sample(label_tasks(archive), Path(to), size)

    def label_agreement(self, sample: str | Path) -> list[dict[str, Any]]:
        """Compare a filled-in sample with the model's labels, as `moot label --agreement --json` does."""
        from moot.analysis.labels.work import agreement_records

        with self._open() as archive:
            return list(agreement_records(archive, Path(sample)))

    def export(self, to: str | Path) -> int:
        """Write `episodes()` as .csv, .jsonl or .parquet, and return how many there are."""
        from moot.analysis.export import write_table

        write_table(table := self.episodes(), Path(to))
        return table.height

    def export_failures(self, to: str | Path) -> dict[str, int]:
        """Write failed episodes as labelled logs, and count how many were `written`, and why the others were not."""
        from moot.blame.evaluation.failures import write_failures

        with self._open() as archive:
            return dict(write_failures(archive, Path(to)))

    def export_figures(self, to: str | Path, metric: str = "score") -> int:
        """Write the report's figures into a folder as SVG, PNG and PDF, and return how many there are."""
        from moot.report.study import StudyReport

        return StudyReport(self.path, metric=metric, trust=self._trust).export_figures(Path(to))

    def _open(self, mode: Literal["read", "write"] = "read") -> Archive:
        return Archive(self.path, mode, trust=self._trust)


def open_store(path: str | Path, *, trust: bool = False) -> Store:
    """Open a store. With `trust`, a game that it names as `python:MODULE:NAME` may be imported."""
    with Archive(Path(path)):
        return Store(path, trust=trust)


def _table(rows: list[dict[str, Any]], schema: Mapping[str, Any]) -> "DataFrame":
    import polars as pl

    return pl.DataFrame(rows, schema)
