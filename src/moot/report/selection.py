"""Which episodes a report shows or charges. Limits count steps, not time, so a store always gives the same report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from moot.blame.methods.ledger import EFFORT
from moot.blame.methods.ledger.confirm import MENDED, UNMENDED
from moot.report.episodes import EpisodeJob, ReplayDetail
from moot.store import EpisodeRow
from moot.study.archive import Archive
from moot.study.config.plan import Condition

MOST_SAMPLED = 6
"""The fewest seeds that can name a seat when they all agree."""
_REPLAYED_STEPS = 180_000
_STEPS_WITH_PROMPTS = 1_200
_STEPS_WITH_VIEWS = 6_000
_STEPS_SHOWN = 40_000


@dataclass(frozen=True)
class EpisodeSelection:
    """One condition's episodes, and those chosen from them."""

    condition: Condition
    rows: Sequence[EpisodeRow]
    ranked: dict[str, EpisodeRow]
    """The worst, the middle and the best by score, as far as there are three."""
    forks: Sequence[EpisodeRow]
    sample: Sequence[EpisodeRow]
    """The episodes of its first seeds, whose ledgers are averaged."""
    efforts: dict[str, float]
    """The budget of replayed steps for each episode that gets a ledger, by id."""

    @property
    def unfinished(self) -> list[EpisodeRow]:
        return [row for row in self.rows if row.status == "unfinished"]


def select_episodes(archive: Archive) -> list[EpisodeSelection]:
    rows, forks = defaultdict(list), defaultdict(list)
    for index, row in archive.episodes.members():
        rows[index].append(row)
    for fork in archive.episodes.forks():
        if fork.fork and fork.fork["purpose"] not in (MENDED, UNMENDED):
            forks[fork.parent].append(fork)

    def descendants(row: EpisodeRow) -> Iterator[EpisodeRow]:
        for fork in forks.get(row.id, ()):
            yield fork
            yield from descendants(fork)

    conditions = archive.plan.conditions
    return [
        _select(archive, condition, rows[index], [fork for row in rows[index] for fork in descendants(row)])
        for index, condition in enumerate(conditions)
    ]


def _select(
    archive: Archive, condition: Condition, rows: list[EpisodeRow], forks: list[EpisodeRow]
) -> EpisodeSelection:
    complete = [row for row in rows if row.result]
    if not complete:
        return EpisodeSelection(condition, rows, {}, forks, (), {})
    by_score = sorted(complete, key=lambda row: (row.result or {})["score"])
    places = {"worst": 0, "middle": len(complete) // 2, "best": len(complete) - 1}
    ranked = {
        name: by_score[places[name]] for name in (("worst",), ("worst", "best"), places)[min(len(complete), 3) - 1]
    }
    sample = [row for row in complete if row.repeat == 0][:MOST_SAMPLED]
    forked = [row for fork in forks if fork.result for row in (archive.episodes.find(fork.parent or ""), fork)]
    wanted = dict.fromkeys(row.id for row in (by_score[0], *sample[:2], *forked[:4], *ranked.values(), *sample[2:]))
    # However little effort it is given, the ledger replays an episode once for each round.
    steps = archive.episodes.steps(complete[0].id)
    least = max(1, len(steps) * len({step.round for step in steps}))
    allowance = _REPLAYED_STEPS // len(archive.plan.conditions)
    with_ledger = list(wanted)[: allowance // least]
    efforts = {id_: float(min(EFFORT, allowance // len(with_ledger))) for id_ in with_ledger}
    return EpisodeSelection(condition, rows, ranked, forks, [row for row in sample if row.id in efforts], efforts)


def jobs_of(archive: Archive, selections: Sequence[EpisodeSelection], *, pages: bool) -> list[EpisodeJob]:
    """A report's jobs in order of priority: every condition's worst episode comes before any best."""
    efforts = {id_: effort for each in selections for id_, effort in each.efforts.items()}
    jobs: dict[str, EpisodeJob] = {}
    steps = 0
    turns = zip_longest(*(_to_show(archive, each) for each in selections)) if pages else ()
    for row in (row for turn in turns for row in turn if row and row.id not in jobs):
        steps += row.result["steps"] if row.result else len(archive.episodes.steps(row.id))
        if jobs and steps > _STEPS_SHOWN:
            break
        detail: ReplayDetail = "views" if steps <= _STEPS_WITH_VIEWS else "moves"
        if steps <= _STEPS_WITH_PROMPTS:
            detail = "prompts"
        jobs[row.id] = EpisodeJob(archive.path, archive.trust, row.id, efforts.get(row.id), detail)
    for row in (row for each in selections for row in each.sample):
        jobs.setdefault(row.id, EpisodeJob(archive.path, archive.trust, row.id, efforts[row.id], None))
    return list(jobs.values())


def _to_show(archive: Archive, selection: EpisodeSelection) -> list[EpisodeRow]:
    ranked = list(selection.ranked.values())
    forked = [row for fork in selection.forks for row in (archive.episodes.find(fork.parent or ""), fork)]
    return [*ranked[:1], *forked[:4], *ranked[1:], *selection.unfinished[:1], *forked[4:]]
