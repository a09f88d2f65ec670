"""The ledger of stored episodes, and what it says in words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from moot.blame.methods.ledger import takeovers
from moot.blame.methods.ledger.accounts import UNSPLIT, Charge, Ledger, totals
from moot.blame.methods.ledger.audit import EFFORT, ledger_of
from moot.blame.verdict import Suspect, Verdict
from moot.engine import Episode, Game, LiveGame, Move, Prompt, Recorded, Templates
from moot.errors import InputError
from moot.measures.wording import listed
from moot.parallel import map_on_cores
from moot.store import EpisodeRow
from moot.study.archive import Archive

LIMITS = (
    "The ledger measures harm given good play afterwards. Scripted players read only what the rules read, "
    "so it cannot value persuasion."
)
MOST_SUSPECTS = 5


@dataclass(frozen=True, slots=True)
class Options:
    metric: str = "score"
    futures: int = 0
    effort: float = EFFORT


@dataclass(frozen=True, slots=True)
class StepDetail:
    """A step as its seat met it, beside what the reference would have done."""

    recorded: Recorded
    view: Any
    """As plain JSON values."""
    prompt: Prompt
    move: Move
    ideal: Move


def ledgers(archive: Archive, rows: Iterable[EpisodeRow], options: Options) -> Iterator[Ledger | InputError]:
    """Each complete episode's ledger, or why it has none, in order and using all cores."""

    def job(row: EpisodeRow) -> _Job | Ledger | InputError:
        try:
            if row.result is None:
                raise InputError(f"Episode {row.id} is unfinished, so it has no shortfall. Run the study again first.")
            if isinstance(game := archive.game(row), LiveGame):
                return takeovers.ledger_of(archive, row, options.metric)
            return _Job(game, row, archive.episodes.steps(row.id), options)
        except InputError as error:
            return error

    return map_on_cores(_audit, map(job, rows))


def step_details(archive: Archive, row: EpisodeRow, steps: Iterable[int]) -> dict[int, StepDetail]:
    """Replay the episode to see some of its steps."""
    game, wanted, found = archive.game(row), set(steps), {}
    episode, templates = Episode(game, row.seed), Templates(type(game), archive.setup(row).prompts)
    for recorded, turn, move in episode.follow(archive.episodes.steps(row.id)) if wanted else ():
        if recorded.step in wanted:
            view = to_jsonable_python(turn.view(), serialize_unknown=True)
            found[recorded.step] = StepDetail(
                recorded, view, templates.prompt(turn), move, episode.reference_move(turn)
            )
            if len(found) == len(wanted):
                break
    return found


def verdict_of(ledger: Ledger, source: str) -> Verdict:
    charged = ledger.suspects()[:MOST_SUSPECTS]
    if ledger.proven is not None:
        return takeovers.verdict_of(ledger, charged, source)
    suspects = tuple(Suspect(c.seat, c.step, c.amount, _evidence(c, ledger.metric)) for c in charged)
    against = f"{ledger.metric} {ledger.actual:.4g} against the reference's {ledger.reference:.4g}"
    if charged:
        seat = charged[0].seat
        parts = totals(pair for charge in ledger.charges if charge.seat == seat for pair in charge.by_part.items())
        part = next((name for name in parts if name != UNSPLIT), None)
        who = f"{listed(tied)} are tied. Each" if len(tied := ledger.most_charged) > 1 else seat
        reason = f"{who} is charged {ledger.by_agent[seat]:.4g} of a shortfall of {ledger.shortfall:.4g} ({against})"
        reason += f", most of all for: {part}." if part else "."
    else:
        reason = f"No step did harm, so nobody is blamed ({against})."
    caveats = [LIMITS]
    if pooled := {charge.round for charge in ledger.charges if charge.pooled and charge.amount}:
        caveats.append(
            f"{len(pooled)} rounds were charged whole or in groups, and shared evenly. --thorough splits all."
        )
    return Verdict(source, "ledger", suspects, reason, tuple(caveats), confidence="proven" if suspects else "weak")


def _evidence(charge: Charge, metric: str) -> str:
    parts = ", ".join(f"{part} {amount:.3g}" for part, amount in charge.by_part.items() if amount)
    share = ", as its share of the round" if charge.pooled else ""
    return f"Against the reference's move, it cost {charge.amount:.3g} in {metric}{share} ({parts})."


@dataclass(frozen=True, slots=True)
class _Job:
    game: Game[Any]
    row: EpisodeRow
    steps: Sequence[Recorded]
    options: Options


def _audit(job: _Job | Ledger | InputError) -> Ledger | InputError:
    if not isinstance(job, _Job):
        return job
    episode, options = Episode(job.game, job.row.seed), job.options
    try:
        moves = [move for _, _, move in episode.follow(job.steps)]
        if episode.turns or episode.outcome.score != (job.row.result or {}).get("score"):
            raise InputError(
                f"Episode {job.row.id} does not replay to its stored score: the game changed, but not its version."
            )
        faulty = {recorded.step for recorded in job.steps if recorded.fault}
        return ledger_of(
            job.game,
            job.row.seed,
            moves,
            faulty=faulty,
            metric=options.metric,
            futures=options.futures,
            effort=options.effort,
        )
    except InputError as error:
        return error
