"""The ledger of a live game. Machines cannot be replayed for free, so its charges come from forks.

In one fork the reference takes a seat over at a step, and in its control the seat's own player goes on. The others'
real players play both. A step is charged the gain of taking over there, less the gain at the seat's next step tried.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from moot.blame.methods.ledger.accounts import ROUNDING, Charge, Ledger
from moot.blame.methods.ledger.confirm import MENDED, UNMENDED, Trial, trials_of
from moot.blame.verdict import Suspect, Verdict
from moot.engine import Episode, Recorded
from moot.errors import InputError
from moot.measures.stats import ALPHA
from moot.players import PlayerSpec
from moot.store import EpisodeRow
from moot.study.archive import Archive
from moot.study.run.forks import Fork, ForkPoint, play_forks
from moot.study.run.session import Session

LIMITS = (
    "A charge is what the team gained, over a few plays, when the reference took the seat over. The reference reads "
    "no words, so it cannot value persuasion. Only a seat's total is tested against chance."
)


def play(
    archive: Archive, rows: Sequence[EpisodeRow], metric: str, plays: int, splits: float, session: Session
) -> bool:
    """Try each seat from its first departure, then halve the costliest run of steps until it is a single step."""
    departures = {row.id: _departures(archive, row) for row in rows}
    wanted = [(row, steps[0].step) for row in rows for steps in departures[row.id].values()]
    for done in count():
        forks = [fork for row, step in wanted for fork in _forks(archive, row, step, plays)]
        if forks and any(fork.status != "complete" for fork in play_forks(archive, forks, session)):
            return False
        wanted = [(row, step) for row in rows for step in _middle(ledger_of(archive, row, metric), departures[row.id])]
        if not wanted or done >= splits:
            break
    return True


def ledger_of(archive: Archive, row: EpisodeRow, metric: str) -> Ledger:
    """What the store's forks of a complete episode say."""
    result, departures = row.result or {}, _departures(archive, row)
    if metric != "score":
        raise InputError("A game on machines is charged in its score only. Leave out --metric.")
    trials = {trial.step: trial for trial in trials_of(archive, row) if trial.gain.n}
    if any(steps[0].step not in trials for steps in departures.values()):
        raise InputError(
            "This game is played on machines, so blame needs forks with its players: "
            f"`moot blame {archive.path} --episode {row.id} --confirm` plays them."
        )
    charges = sorted((each for steps in departures.values() for each in _charges(steps, trials)), key=lambda c: c.step)
    scripted = archive.setup(row).scripted
    proven = [seat for seat, steps in departures.items() if _harms(trials[steps[0].step], len(departures), scripted)]
    return Ledger(metric, result["reference_score"], result["score"], charges, proven)


def verdict_of(ledger: Ledger, charged: Sequence[Charge], source: str) -> Verdict:
    suspects = tuple(Suspect(each.seat, each.step, each.amount, _evidence(each)) for each in charged)
    against = f"score {ledger.actual:.4g} against the reference's {ledger.reference:.4g}"
    if not charged or (gain := ledger.by_agent[seat := charged[0].seat]) <= ROUNDING:
        reason = f"The reference did no better in any one seat, so nobody is blamed ({against})."
        return Verdict(source, "ledger", (), reason, (LIMITS,), confidence="weak")
    reason = f"With the reference in the seat of {seat}, the team gains {gain:.4g} ({against})."
    if seat not in (ledger.proven or ()):
        return Verdict(source, "ledger", suspects, f"{reason} That may be chance: raise --plays.", (LIMITS,), "weak")
    return Verdict(source, "ledger", suspects, reason, (LIMITS,), confidence="proven")


def _departures(archive: Archive, row: EpisodeRow) -> dict[str, list[Recorded]]:
    """Each seat's steps that differ from the reference's move."""
    episode, found = Episode(archive.game(row), row.seed), defaultdict(list)
    for recorded, turn, move in episode.follow(archive.episodes.steps(row.id)):
        if move.parts_unlike(episode.reference_move(turn)):
            found[recorded.seat].append(recorded)
    return found


def _forks(archive: Archive, row: EpisodeRow, step: int, plays: int) -> list[Fork]:
    point, reference = ForkPoint(archive, row, step), PlayerSpec(use="reference")
    pairs = [
        (point.with_player(reference, n, MENDED), point.with_move(point.played, n, UNMENDED)) for n in range(plays)
    ]
    return [fork for pair in pairs for fork in pair]


def _charges(steps: Sequence[Recorded], trials: Mapping[int, Trial]) -> list[Charge]:
    tried = [index for index, each in enumerate(steps) if each.step in trials]
    gains = [trials[steps[index].step].gain.mean or 0.0 for index in tried]
    charges = []
    for start, end, gain, later in zip(tried, [*tried[1:], len(steps)], gains, [*gains[1:], 0.0], strict=True):
        first, through = steps[start], steps[end - 1].step if end - start > 1 else None
        charges.append(Charge(first.step, first.seat, first.round, {"command": gain - later}, through=through))
    return charges


def _middle(ledger: Ledger, departures: Mapping[str, Sequence[Recorded]]) -> list[int]:
    """The step that halves the costliest charge, if that covers several."""
    worst = next(iter(ledger.suspects()), None)
    if worst is None or worst.through is None:
        return []
    covered = [each.step for each in departures[worst.seat] if worst.step <= each.step <= worst.through]
    return [covered[len(covered) // 2]]


def _harms(trial: Trial, seats_tried: int, scripted: bool) -> bool:
    gain = trial.gain
    if gain.p is None or (gain.mean or 0) <= ROUNDING:
        return False
    # Scripted players who end the same way every time leave nothing to chance.
    return gain.p * seats_tried < ALPHA or (scripted and gain.low == gain.high)


def _evidence(charge: Charge) -> str:
    if charge.through is None:
        return f"Taking over here gains {charge.amount:.3g} more than taking over after it."
    return f"Its steps from here to {charge.through} cost {charge.amount:.3g} together."
