"""The test that proves a step: pairs of plays, changed and unchanged, until Fisher's exact test is clear.

Looking after every pair would inflate Fisher's error rate, so its threshold is lowered until the chance of ever
crossing it, worked out exactly for every pass rate that the two arms could share, is within the test's allowance.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom

ERROR_RATE = 0.05
"""The most that the chance can be of proving any step of a run whose change makes no difference."""
MOST_PAIRS = 24
_SHARED_RATES = np.linspace(0.02, 0.5, 13)[:, None, None]
"""The test is symmetric in passing and failing."""


def allowance(place: int) -> float:
    """The error rate of a run's nth test, from 1. The first is most often the only one. All add up to `ERROR_RATE`."""
    return ERROR_RATE * (0.7 if place == 1 else 0.3 / (place * (place - 1)))


@dataclass
class PairedTest:
    error_rate: float
    pairs: int = 0
    changed_passes: int = 0
    control_passes: int = 0

    def add(self, changed: bool, control: bool) -> None:
        self.pairs += 1
        self.changed_passes += changed
        self.control_passes += control

    @property
    def proven(self) -> bool:
        p = _p_values(self.pairs)[self.changed_passes, self.control_passes] if self.pairs else 1
        return bool(p <= threshold(self.error_rate))


@cache
def threshold(error_rate: float) -> float:
    low, high = 0.0, error_rate * 4
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if false_proofs(middle) <= error_rate else (low, middle)
    return low


def false_proofs(p_threshold: float) -> float:
    """The chance that two arms with one pass rate ever cross the threshold, at the worst such rate."""
    rate = _SHARED_RATES
    undecided = np.ones_like(rate)
    for pairs in range(1, MOST_PAIRS + 1):
        for axis in (1, 2):
            nothing = np.zeros_like(undecided.take([0], axis))
            failed, passed = np.concatenate([undecided, nothing], axis), np.concatenate([nothing, undecided], axis)
            undecided = (1 - rate) * failed + rate * passed
        undecided *= _p_values(pairs) > p_threshold
    return float(1 - undecided.sum(axis=(1, 2)).min())


@cache
def _p_values(pairs: int) -> NDArray[np.float64]:
    """One-sided, by the passes of the changed arm and of the control."""
    changed, control = np.indices((pairs + 1, pairs + 1))
    return np.asarray(hypergeom.sf(changed - 1, 2 * pairs, changed + control, pairs))
