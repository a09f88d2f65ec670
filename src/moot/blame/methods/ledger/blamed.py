"""Blames a store's episodes: the ledger of each, and its confirmation by forks."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from math import inf
from typing import Any

from moot.blame.methods.ledger import confirm, takeovers
from moot.blame.methods.ledger.accounts import Charge, Ledger
from moot.blame.methods.ledger.stored import Options, StepDetail, ledgers, step_details, verdict_of
from moot.blame.methods.ledger.summary import EpisodeCharges, LedgerSummary, summarise
from moot.blame.verdict import Verdict
from moot.engine import LiveGame
from moot.errors import InputError, suggest
from moot.measures.stats import estimate
from moot.measures.wording import counted
from moot.monitor import monitor
from moot.store import EpisodeRow
from moot.study.archive import Archive
from moot.study.run.forks import play_forks
from moot.study.run.session import Session

_STEPS_IN_DETAIL = 3


@dataclass(frozen=True)
class Confirmation:
    suspects: int
    plays: int
    session: Session


@dataclass(frozen=True)
class BlamedEpisode:
    row: EpisodeRow
    ledger: Ledger
    verdict: Verdict
    trials: Sequence[confirm.Trial] | None
    """None unless confirmation was asked for."""
    details: Mapping[int, StepDetail]
    """Of the first suspects, where one episode was asked for."""

    @property
    def decisive(self) -> confirm.Trial | None:
        return confirm.decisive(self.row, self.trials or ())

    def record(self) -> dict[str, Any]:
        totals = {name: getattr(self.ledger, name) for name in ("metric", "shortfall", "by_agent", "by_part", "luck")}
        record = self.verdict.record() | {"episode": self.row.id, **totals}
        record["charges"] = list(map(_charge_record, self.ledger.charges))
        if self.trials is not None:
            record["confirmed"] = [asdict(trial) | {"saves": trial.saves} for trial in self.trials]
            record["decisive_step"] = self.decisive.step if self.decisive else None
        return record


@dataclass(frozen=True)
class BlamedStore:
    episodes: list[BlamedEpisode]
    members: list[tuple[str, BlamedEpisode]]
    """Each with the name of its condition. An episode may stand in several."""
    complete: bool

    def records(self) -> list[dict[str, Any]]:
        return [each.record() for each in self.episodes]

    def summaries(self) -> dict[str, LedgerSummary]:
        entries: dict[str, list[EpisodeCharges]] = {}
        for condition, each in self.members:
            entries.setdefault(condition, []).append(EpisodeCharges.of(each.row.seed, each.ledger))
        return {condition: summarise(each) for condition, each in entries.items()}


def blame_store(archive: Archive, episode: str | None, options: Options, how: Confirmation | None) -> BlamedStore:
    rows, complete = ([archive.episodes.find(episode)], True) if episode is not None else _rows(archive, options.metric)
    live = {row.id for row in rows if how and row.result and _is_live(archive, row)}
    if how and live:
        tried = [row for row in rows if row.id in live and (episode or (row.result or {})["failed"])]
        rows = [row for row in rows if row.id not in live or row in tried]
        splits = inf if options.effort == inf else 2 * how.suspects
        complete &= takeovers.play(archive, tried, options.metric, how.plays, splits, how.session)
    audited = []
    for row, ledger in zip(rows, ledgers(archive, rows, options), strict=True):
        if not isinstance(ledger, InputError):
            audited.append((row, ledger))
        elif episode:
            raise ledger
        else:
            monitor().complain(f"{row.id}: {ledger}")
            complete = False
    if how:
        complete &= _confirm(
            archive, [each for each in audited if each[0].id not in live], how, failed_only=episode is None
        )
    blamed = {}
    for row, ledger in audited:
        verdict = verdict_of(ledger, f"{archive.path}#{row.id}")
        trials = confirm.trials_of(archive, row, options.metric) if how else None
        detailed = [suspect.step for suspect in verdict.suspects[:_STEPS_IN_DETAIL]]
        details = step_details(archive, row, detailed) if episode else {}
        blamed[row.id] = BlamedEpisode(row, ledger, verdict, trials, details)
    members = [
        (f"{condition.game}: {condition.label}" if len(archive.plan.games) > 1 else condition.label, blamed[row.id])
        for condition, row in ([] if episode else archive.members())
        if row.id in blamed
    ]
    return BlamedStore(list(blamed.values()), members, complete)


def _is_live(archive: Archive, row: EpisodeRow) -> bool:
    with suppress(InputError):
        return isinstance(archive.game(row), LiveGame)
    return False


def _rows(archive: Archive, metric: str) -> tuple[list[EpisodeRow], bool]:
    """The complete episodes that have the metric, and whether none is unfinished."""
    known = {game: ["score", *facts.metrics] for game, facts in archive.plan.games.items()}
    if lacking := [game for game, metrics in known.items() if metric not in metrics]:
        if len(lacking) == len(known):
            choices = (name for metrics in known.values() for name in metrics)
            raise InputError(f"{archive.path} has no metric '{metric}' to charge. {suggest(metric, choices)}")
        monitor().notify(f"Games that have no {metric} are left out: {', '.join(lacking)}.")
    members = {row.id: row for condition, row in archive.members() if condition.game not in lacking}
    complete = [row for row in members.values() if row.result]
    if unfinished := len(members) - len(complete):
        monitor().notify(f"Left out: {counted(unfinished, 'unfinished episode')}. Run the study again to resume.")
    for row in {row.setup: row for row in complete}.values() if len(known) - len(lacking) == 1 else ():
        archive.game(row)  # Refuses the whole store at once where none of it can be replayed.
    return complete, not unfinished


def _confirm(
    archive: Archive, audited: list[tuple[EpisodeRow, Ledger]], how: Confirmation, *, failed_only: bool
) -> bool:
    forks = []
    for row, ledger in audited:
        if not failed_only or (row.result or {})["failed"]:
            steps = [charge.step for charge in ledger.suspects()[: how.suspects]]
            forks += confirm.forks_to_confirm(archive, row, steps, how.plays)
    return not forks or all(row.status == "complete" for row in play_forks(archive, forks, how.session))


def _charge_record(charge: Charge) -> dict[str, Any]:
    spread = estimate(charge.by_future)
    about = {"step": charge.step, "agent": charge.seat, "charge": charge.amount, "by_part": charge.by_part}
    return about | {"pooled": charge.pooled, "low": spread.low, "high": spread.high}
