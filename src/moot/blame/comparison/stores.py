"""What changed between two stores, game by game. The seed is the unit, and is paired where both stores have it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from moot.analysis.effects import Cell, confounding
from moot.analysis.results import SCRIPTED_CAVEAT
from moot.blame.comparison.changes import FAILURE_RATE, SCORE, Change, Comparison, corrected
from moot.blame.evidence import Evidence
from moot.blame.patterns import PATTERNS, find_patterns
from moot.errors import InputError
from moot.measures import stats
from moot.measures.metric import Kind
from moot.study.archive import Archive

_PATTERNS = [name for name, pattern in PATTERNS.items() if pattern.in_games]

Measures = Mapping[str, float]
Place = tuple[str, int]
"""A condition's label and a seed."""


@dataclass
class _Side:
    """One store's episodes of one game."""

    plays: dict[Place, list[Measures]] = field(default_factory=lambda: defaultdict(list))
    cells: dict[str, list[Cell]] = field(default_factory=lambda: defaultdict(list))
    """By condition, one for each episode, finished or not."""

    def by_seed(self, measure: str, places: Sequence[Place]) -> list[float]:
        means: dict[int, list[float]] = defaultdict(list)
        for place in places:
            means[place[1]].append(fmean(play[measure] for play in self.plays[place]))
        return [fmean(means[seed]) for seed in sorted(means)]


def compare_stores(before: Archive, after: Archive) -> list[Comparison]:
    games = [game for game in before.plan.games if game in after.plan.games]
    if not games:
        held = (f"{each.path} holds {', '.join(each.plan.games)}" for each in (before, after))
        raise InputError(f"{' and '.join(held)}. Games are never pooled, so compare stores of the same game.")
    comparisons = [_compare(game, before, after) for game in games]
    if lone := sorted(before.plan.games.keys() ^ after.plan.games.keys()):
        comparisons[-1].caveats.append(f"Left out, as only one store has them: {', '.join(lone)}.")
    return comparisons


def _compare(game: str, *archives: Archive) -> Comparison:
    before, after = sides = [_side(archive, game) for archive in archives]
    conditions = [label for label in before.cells if label in after.cells]
    kept = [[place for place in side.plays if not conditions or place[0] in conditions] for side in sides]
    # With no condition in common, as when a fix was a new condition, the seed alone pairs the episodes.
    keys = [{place if conditions else place[1] for place in places} for places in kept]
    if shared := keys[0] & keys[1]:
        kept = [[place for place in places if place in shared or place[1] in shared] for places in kept]

    def change(measure: str, condition: str | None = None) -> Change:
        was, now = (
            side.by_seed(measure, [place for place in places if condition in (None, place[0])])
            for side, places in zip(sides, kept, strict=True)
        )
        kind: Kind = "amount" if measure == SCORE else "event"
        found = Change.unpaired(measure, was, now, kind)
        effect = stats.effect([b - a for a, b in zip(was, now, strict=True)], kind) if shared else found.change
        if effect.low == effect.high:  # A few seeds that agree give no interval, rather than one of no width.
            effect = replace(effect, low=None, high=None)
        return replace(found, change=effect, condition=condition)

    by_condition = [change(FAILURE_RATE, label) for label in conditions] if len(conditions) > 1 else []
    changes = [change(FAILURE_RATE), *corrected(by_condition), change(SCORE), *corrected([*map(change, _PATTERNS)])]
    caveats = [*_gaps(sides, kept, conditions, paired=bool(shared)), *_doubts(game, archives)]
    return Comparison(changes, caveats, game, paired=bool(shared))


def _side(archive: Archive, game: str) -> _Side:
    side = _Side()
    for condition, row in archive.members():
        if condition.game != game:
            continue
        if not row.result:
            side.cells[condition.label].append(Cell({}, {}, episodes=1, unfinished=1))
            continue
        trace = archive.trace(row)
        invalid = sum(step.error for step in trace.steps)
        side.cells[condition.label].append(Cell({}, {}, episodes=1, steps=len(trace.steps), invalid_moves=invalid))
        shown = {hit.pattern for hit in find_patterns(Evidence(trace))}
        measures = {FAILURE_RATE: float(row.result["failed"]), SCORE: row.result["score"]}
        side.plays[condition.label, row.seed].append(measures | {name: float(name in shown) for name in _PATTERNS})
    return side


def _gaps(
    sides: Sequence[_Side], kept: Sequence[Sequence[Place]], conditions: Sequence[str], *, paired: bool
) -> Iterator[str]:
    if not paired:
        yield "The stores have no finished seed in common, so episodes are not paired and the intervals are wider."
    if not conditions and any(len(side.cells) > 1 for side in sides):
        yield "The stores have no condition in common, so each side is the mean of all of its conditions."
    for name, side, places in zip(("Before", "After"), sides, kept, strict=True):
        total = sum(map(len, side.cells.values()))
        if left_out := total - sum(len(side.plays[place]) for place in places):
            yield f"{name}, {left_out:,} of {total:,} episodes are left out, as unfinished or without a partner."
    before, after = ([cell for label in conditions or side.cells for cell in side.cells[label]] for side in sides)
    if reason := confounding(before, after):
        yield f"The comparison is confounded: {reason}."


def _doubts(game: str, archives: Sequence[Archive]) -> Iterator[str]:
    before, after = (archive.plan.games[game].version for archive in archives)
    if before != after:
        yield f"The rules changed too: version {before} of {game} against version {after}."
    plans = [archive.plan for archive in archives]
    if any(plan.setups[each.setup].scripted for plan in plans for each in plan.conditions if each.game == game):
        yield SCRIPTED_CAVEAT
