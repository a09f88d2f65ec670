"""`moot blame` on a store: the ledger, and its confirmation by forks."""

from dataclasses import dataclass
from pathlib import Path

from moot.blame.methods.ledger import Ledger, confirm
from moot.blame.methods.ledger.stored import LIMITS, Options, exhibits, ledgers, verdict_of
from moot.blame.methods.ledger.summary import EpisodeCharges, summarise
from moot.cli import forking, ledger_view
from moot.cli.paying import Spending
from moot.cli.terminal import complain, emit, notify, say
from moot.errors import InputError, suggest
from moot.measures.wording import counted
from moot.store import EpisodeRow
from moot.study.archive import Archive


@dataclass(frozen=True)
class Confirmation:
    suspects: int
    plays: int
    spending: Spending


def blame_store(
    path: Path,
    episode: str | None,
    options: Options,
    confirmation: Confirmation | None = None,
    *,
    steps_shown: int = 3,
    trust: bool = False,
    as_json: bool = False,
) -> bool:
    """Print the ledger of one episode or of all, and return whether nothing was left undone."""
    with Archive(path, "write" if confirmation else "read", trust=trust) as archive:
        rows, whole = _rows(archive, episode, options.metric)
        audited = []
        for row, ledger in zip(rows, ledgers(archive, rows, options), strict=True):
            if not isinstance(ledger, InputError):
                audited.append((row, ledger))
            elif episode:
                raise ledger
            else:
                complain(f"{row.id}: {ledger}")
                whole = False
        if confirmation:
            whole &= _confirm(archive, audited, confirmation, failed_only=episode is None)
        for row, ledger in audited:
            verdict = verdict_of(ledger, f"{path}#{row.id}")
            trials = confirm.trials_of(archive, row, options.metric) if confirmation else None
            if as_json:
                emit(ledger_view.ledger_record(row, ledger, verdict, trials))
            elif episode:
                shown = exhibits(archive, row, [suspect.step for suspect in verdict.suspects[:steps_shown]])
                ledger_view.print_ledger(row, ledger, verdict, shown, trials)
        if audited and not (episode or as_json):
            _print_all(archive, audited, options.metric, confirmed=confirmation is not None)
    return whole


def _rows(archive: Archive, episode: str | None, metric: str) -> tuple[list[EpisodeRow], bool]:
    if episode is not None:
        return [archive.episodes.find(episode)], True
    known = {game: ["score", *facts.metrics] for game, facts in archive.plan.games.items()}
    if lacking := [game for game, metrics in known.items() if metric not in metrics]:
        if len(lacking) == len(known):
            choices = (name for metrics in known.values() for name in metrics)
            raise InputError(f"{archive.path} has no metric '{metric}' to charge. {suggest(metric, choices)}")
        notify(f"Games that have no {metric} are left out: {', '.join(lacking)}.")
    members = {row.id: row for condition, row in archive.members() if condition.game not in lacking}
    complete = [row for row in members.values() if row.result]
    if unfinished := len(members) - len(complete):
        notify(f"Left out: {counted(unfinished, 'unfinished episode')}. Run the study again to resume.")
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
    return not forks or all(row.status == "complete" for row in forking.play(archive, forks, how.spending))


def _print_all(archive: Archive, audited: list[tuple[EpisodeRow, Ledger]], metric: str, *, confirmed: bool) -> None:
    by_id = {row.id: ledger for row, ledger in audited}
    entries: dict[str, list[EpisodeCharges]] = {}
    lines = []
    for condition, row in archive.members():
        if ledger := by_id.get(row.id):
            name = f"{condition.game}: {condition.label}" if len(archive.plan.games) > 1 else condition.label
            entries.setdefault(name, []).append(EpisodeCharges.of(row.seed, ledger))
            decisive = confirm.decisive(row, confirm.trials_of(archive, row, metric)) if confirmed else None
            lines.append((name, row, ledger, decisive))
    ledger_view.print_episodes(lines, confirmed=confirmed)
    ledger_view.print_summaries({name: summarise(each) for name, each in entries.items()}, metric)
    say(LIMITS, "yellow")
    say(f"`moot blame {archive.path} --episode ID` shows one episode's costliest steps.")
