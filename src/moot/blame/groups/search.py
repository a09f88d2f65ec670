"""Finds the candidates that go with failure, one at a time, each among the runs that the earlier ones leave.

Each gets Fisher's exact test, with a weighted Bonferroni correction over all that were tried. A candidate counts
towards the correction only by its chance of so small a p-value, so those too rare ever to reach it cost nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import islice, pairwise
from operator import or_
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy
from scipy.stats import hypergeom

from moot.blame.groups.candidates import Candidate
from moot.blame.groups.features import Feature

_MOST_GROUPS = 12
_LEVELS = (0.03, *(min(0.2, 0.045 * number) for number in range(2, _MOST_GROUPS + 2)))
_TRIED = 20
_MOST_FOR_EXACT_CHANCES = 400
_NEARLY_ALL = 0.8


class Table(NamedTuple):
    runs: int
    failed: int
    showing: int
    failed_showing: int

    @property
    def p(self) -> float:
        if self.runs <= _MOST_FOR_EXACT_CHANCES:
            return float(_tails(*self[:3])[self.failed_showing])
        return float(hypergeom.sf(self.failed_showing - 1, *self[:3]))


class _Test(NamedTuple):
    candidate: Candidate
    table: Table


@dataclass(frozen=True, slots=True)
class Discovery:
    candidate: Candidate
    among: int
    """The runs that show nothing that was found before it."""
    p: float
    """Corrected for the search."""

    @property
    def runs(self) -> int:
        return self.candidate.runs & self.among


def discoveries(candidates: Sequence[Candidate], failed: int, everyone: int) -> Iterator[Discovery]:
    """The level rises with each discovery, as Benjamini and Hochberg's does: one false among many is a small share."""
    findings = [each.runs for each in candidates if each.feature.kind == "finding"]
    any_finding = Candidate(Feature("finding_anywhere", ""), reduce(or_, findings, 0), None)
    searched = [(each, _own_findings(each, findings)) for each in (*candidates, any_finding)]
    left = everyone
    for level, next_level in pairwise(_LEVELS):
        tests = _tests(searched, failed, left, any_finding.runs)
        if not (found := _first_significant(tests, tests, level)):
            return
        # That runs with some finding fail is no group, but it shows that there is one to find.
        if found[0] is any_finding:
            found = _first_significant((each for each in tests if each.candidate is not any_finding), tests, next_level)
        if not found:
            return
        within = (each for each in _faults_within(found[0], tests, failed & left) if each.candidate is not any_finding)
        best, p = _first_significant(within, tests, next_level) or found
        yield Discovery(best, left, p)
        left &= ~best.runs


def _own_findings(candidate: Candidate, findings: Sequence[int]) -> int:
    """The runs of the one finding that the candidate may be another view of."""
    runs = candidate.runs
    own = [each for each in findings if (each & runs).bit_count() >= _NEARLY_ALL * each.bit_count()]
    return runs if candidate.is_finding else own[0] if len(own) == 1 else 0


def _tests(searched: Sequence[tuple[Candidate, int]], failed: int, left: int, faulty: int) -> list[_Test]:
    """Each is tried among all the runs left, and apart from other findings, whose failures would hide it."""
    tests: dict[tuple[int, int], _Test] = {}
    for each, own in searched:
        for among in (left, left & (~faulty | own)):
            runs = each.runs & among
            if runs.bit_count() < 2 or runs == among:
                continue
            # Sets are large, so hashes stand for them. Candidates with the same runs are one test, at the best weight.
            key = hash(runs.to_bytes(runs.bit_length() // 8 + 1)), among.bit_count()
            if key not in tests or tests[key].candidate.weight < each.weight:
                counts = (among, among & failed, runs, runs & failed)
                tests[key] = _Test(each, Table(*map(int.bit_count, counts)))
    return _strongest_first(list(tests.values()))


def _strongest_first(tests: list[_Test]) -> list[_Test]:
    """By likelihood, since many runs make p-values too small to tell apart."""
    if not tests:
        return []
    strength = _log_likelihood_ratios([each.table for each in tests]) + np.log(
        [each.candidate.weight for each in tests]
    )
    return [tests[place] for place in np.argsort(-strength, kind="stable")]


def _first_significant(some: Iterable[_Test], tests: Sequence[_Test], level: float) -> tuple[Candidate, float] | None:
    for candidate, table in islice(some, _TRIED):
        if table.failed_showing > 1 and (p := table.p) <= level:
            corrected = sum(_chance_of(each.table, p * each.candidate.weight / candidate.weight) for each in tests)
            if corrected <= level:
                return candidate, corrected
    return None


def _faults_within(broad: Candidate, tests: Sequence[_Test], failed: int) -> Iterator[_Test]:
    """A feature is a symptom by its kind, as a missing call is, or because several findings lead to it."""
    whole = broad.runs & failed
    findings = {each.feature for each, _ in tests if each.feature.kind == "finding" and each.runs & whole}
    for test in tests if broad.is_symptom or len(findings) > 1 else ():
        each, own = test.candidate, test.candidate.runs & failed
        if (own & whole).bit_count() < _NEARLY_ALL * own.bit_count() or each.runs == broad.runs:
            continue
        if each.is_finding:
            # An early stop is the symptom itself.
            if each.feature.name != "early_stop" or broad.is_finding:
                yield test
        elif broad.is_symptom and not (each.is_symptom or broad.is_finding) and (whole & ~own).bit_count() > 1:
            yield test


def _log_likelihood_ratios(tables: Sequence[Table]) -> "np.typing.NDArray[np.float64]":
    """Negative where the runs that show it fail less often."""
    runs, failed, showing, both = np.array(tables, float).T
    cells = (both, showing - both, failed - both, runs - failed - showing + both, runs)
    margins = (failed, runs - failed, showing, runs - showing)
    ratio = sum(xlogy(each, each) for each in cells) - sum(xlogy(each, each) for each in margins)
    return np.asarray(np.sign(both * runs - failed * showing) * ratio)


def _chance_of(table: Table, p: float) -> float:
    """That shuffled outcomes give this test so small a p-value. With many runs it is close to its bound, p."""
    if table.runs > _MOST_FOR_EXACT_CHANCES:
        return p
    return next((tail for tail in _tails(*table[:3]) if tail <= p * (1 + 1e-9)), 0.0)


@lru_cache(maxsize=4096)
def _tails(runs: int, failed: int, showing: int) -> list[float]:
    """The p-value for each number of failed runs that could show it."""
    chances = hypergeom.pmf(np.arange(min(failed, showing) + 1), runs, failed, showing)
    return list(np.cumsum(chances[::-1])[::-1].tolist())
