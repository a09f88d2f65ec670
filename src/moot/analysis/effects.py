"""Each factor's effects, paired by seed: overall, within each level of another factor, and their differences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from statistics import fmean
from typing import Literal

from moot.measures import stats
from moot.measures.metric import Kind


@dataclass(frozen=True)
class Cell:
    """One condition's data."""

    levels: Mapping[str, str]
    values: Mapping[int, float]
    """The metric's mean for each seed that has one."""
    episodes: int = 0
    unfinished: int = 0
    steps: int = 0
    invalid_moves: int = 0


@dataclass(frozen=True)
class Contrast:
    """The effect of moving a factor from its baseline to one level."""

    kind: Literal["main", "within", "difference"]
    factor: str
    level: str
    baseline: str
    effect: stats.Effect
    within: Mapping[str, str] = field(default_factory=dict)
    """The level of another factor at which it was measured."""
    against: Mapping[str, str] = field(default_factory=dict)
    """For a difference: the level of that factor whose effect was subtracted."""
    p_holm: float | None = None
    confounded: str | None = None
    """Why the two sides may differ for another reason than the factor."""

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < stats.ALPHA

    @property
    def too_few(self) -> str | None:
        """Says so where every seed moved the same way, and that is not yet significant."""
        effect = self.effect
        if self.significant or effect.n < 2 or effect.agreeing < effect.n:
            return None
        seeds = "both seeds" if effect.n == 2 else f"all {effect.n} seeds"
        return f"{'higher' if (effect.mean or 0) > 0 else 'lower'} on {seeds}, too few to confirm"

    def describe(self) -> str:
        words = f"{self.factor.removeprefix('params.')}: {self.baseline} → {self.level}"
        for factor, level in self.within.items():
            name = "" if factor in ("players.all", "condition") else f"{factor.removeprefix('params.')}="
            words += f", for {name}{level}" + "".join(f" less {name}{other}" for other in self.against.values())
        return words


def compare(cells: Sequence[Cell], factors: Mapping[str, Sequence[str]], kind: Kind) -> list[Contrast]:
    """All the comparisons of a full factorial. Each kind is one family for Holm's correction."""
    varied = {name: levels for name, levels in factors.items() if len(levels) > 1}
    found = [*_main(cells, varied, kind), *_conditional(cells, varied, kind)]
    corrected = []
    for family in ("main", "within", "difference"):
        members = [comparison for comparison in found if comparison.kind == family]
        p_values = stats.holm([member.effect.p for member in members])
        tests = sum(p is not None for p in p_values)
        corrected += [_corrected(member, p, tests) for member, p in zip(members, p_values, strict=True)]
    return corrected


def _corrected(found: Contrast, p: float | None, tests: int) -> Contrast:
    """The seeds needed are for Holm's strictest threshold, which any member of the family may have to pass."""
    effect = found.effect
    if p is None or effect.mean is None or effect.spread is None:
        return found
    needed = stats.seeds_to_detect(effect.mean, effect.spread, stats.ALPHA / tests)
    if needed and p >= stats.ALPHA:
        needed = max(needed, effect.n + 1)
    return replace(found, p_holm=p, effect=replace(effect, seeds_needed=needed))


def _main(cells: Sequence[Cell], factors: Mapping[str, Sequence[str]], kind: Kind) -> Iterator[Contrast]:
    for factor, (baseline, *levels) in factors.items():
        for level in levels:
            changes, confounded = contrast(cells, factor, level, baseline)
            effect = stats.effect(list(changes.values()), kind)
            yield Contrast("main", factor, level, baseline, effect, confounded=confounded)


def _conditional(cells: Sequence[Cell], factors: Mapping[str, Sequence[str]], kind: Kind) -> Iterator[Contrast]:
    order = list(factors)
    for factor, other in permutations(order, 2):
        baseline, *levels = factors[factor]
        for level in levels:
            at = {there: contrast(_where(cells, other, there), factor, level, baseline) for there in factors[other]}
            first = factors[other][0]
            for there, (changes, confounded) in at.items():
                effect = stats.effect(list(changes.values()), kind)
                simple = Contrast("within", factor, level, baseline, effect, {other: there}, confounded=confounded)
                yield simple
                # A difference of differences is the same from either factor's side, so it is given once.
                if there != first and _is_asked_first(factor, other, order):
                    gap = stats.effect(list(_subtract(changes, at[first][0]).values()))
                    doubt = confounded or at[first][1]
                    yield replace(simple, kind="difference", effect=gap, against={other: first}, confounded=doubt)


def _is_asked_first(factor: str, other: str, order: Sequence[str]) -> bool:
    """People ask whether a change helps one player more than another, rather than the reverse."""
    return ("players." in factor, order.index(factor)) < ("players." in other, order.index(other))


def contrast(
    cells: Sequence[Cell], factor: str, level: str, baseline: str, tolerance: float = 0
) -> tuple[dict[int, float], str | None]:
    """Each seed's change from the baseline, averaged over the other factors, and any reason to doubt it."""
    after, before = _where(cells, factor, level), _where(cells, factor, baseline)
    return _subtract(_seed_means(after), _seed_means(before)), confounding(after, before, tolerance)


def confounding(one: Sequence[Cell], other: Sequence[Cell], tolerance: float = 0) -> str | None:
    """An invalid move is played as a pass, which moves the metrics, so unequal rates confound a comparison."""
    reasons = []
    for what, part, whole in (
        ("invalid moves", "invalid_moves", "steps"),
        ("unfinished episodes", "unfinished", "episodes"),
    ):
        here, there = (
            sum(getattr(cell, part) for cell in side) / max(1, sum(getattr(cell, whole) for cell in side))
            for side in (one, other)
        )
        if abs(here - there) > tolerance:
            places = 1 if abs(here - there) >= 0.001 else 3
            reasons.append(f"{what} {here:.{places}%} against {there:.{places}%}")
    return "; ".join(reasons) or None


def _where(cells: Sequence[Cell], factor: str, level: str) -> list[Cell]:
    return [cell for cell in cells if cell.levels[factor] == level]


def _seed_means(cells: Sequence[Cell]) -> dict[int, float]:
    """Only seeds that every cell has count, or a missing episode would shift the mean."""
    seeds = [seed for seed in cells[0].values if all(seed in cell.values for cell in cells)]
    return {seed: fmean(cell.values[seed] for cell in cells) for seed in seeds}


def _subtract(after: Mapping[int, float], before: Mapping[int, float]) -> dict[int, float]:
    return {seed: value - before[seed] for seed, value in after.items() if seed in before}
