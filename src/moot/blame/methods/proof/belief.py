"""Where the fault probably is, given the plays so far. It only chooses what to play next, and proves nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

Array = NDArray[np.float64]
Kind = Literal["mended", "fresh", "control"]

# Pass rates, each with its prior weight.
_WITH_THE_FAULT = {0.01: 0.5, 0.2: 0.43, 0.5: 0.07}
_WITHOUT_IT = {0.99: 0.55, 0.8: 0.38, 0.45: 0.07}
_DRAWN_AFRESH = {0.95: 0.3, 0.7: 0.4, 0.35: 0.3}
_FAULT_RECURS = 0.6
"""That the live model makes the fault every time, so that a play from an earlier step meets it again."""
_A_CHANGE_HELPS = 0.8
_LATER_STEPS_THAT_HELP = 0.5
"""Were the fault the first suspect. So the more steps a mender changes, the less each change is taken to mean."""
_CLEARLY_MORE = 0.3


class Arm(NamedTuple):
    step: int
    kind: Kind


@dataclass
class Count:
    plays: int = 0
    passes: int = 0


class Belief:
    """A hypothesis is a faulty step, whether its change helps, and the pass rates before, after and once changed."""

    def __init__(self, steps: Sequence[int], suspects: Mapping[int, float], kind: Kind) -> None:
        """`steps` are all the replies, and `suspects` those that have a change, with their prior weights."""
        worlds = [(*world, weight) for world, weight in _worlds(kind).items()]
        self._before, self._after, self._changed, self._helps, weights = np.array(worlds).T
        self._steps = np.array(steps)[:, None]
        shares = np.array([suspects.get(step, 0) for step in steps])[:, None] / sum(suspects.values())
        self._chances = weights * np.where(self._helps, shares, 1 / len(steps))
        self._chances /= self._chances.sum()
        self._later_odds = _LATER_STEPS_THAT_HELP / len(suspects)
        self.counts: dict[Arm, Count] = {}
        self._rates: dict[Arm, Array] = {}

    @property
    def by_step(self) -> dict[int, float]:
        """The chance that each step is the earliest whose change helps."""
        return dict(zip(self._steps[:, 0].tolist(), self._outcomes(self._chances)[:-1].tolist(), strict=True))

    def add(self, arm: Arm, passed: bool) -> None:
        rate = self._pass_rate(arm)
        self._chances *= rate if passed else 1 - rate
        self._chances /= self._chances.sum()
        count = self.counts.setdefault(arm, Count())
        count.plays, count.passes = count.plays + 1, count.passes + passed
        del self._rates[arm]

    def information(self, arms: Sequence[Arm]) -> Array:
        """How much one more play of each arm is expected to tell of which step it is."""
        outcomes = self._outcomes(self._chances)
        passing = self._outcomes(self._chances * np.array([self._pass_rate(arm) for arm in arms]))
        joint = np.array([passing, outcomes - passing]).clip(0)
        return np.asarray(entr(outcomes).sum() + entr(joint.sum(axis=2)).sum(axis=0) - entr(joint).sum(axis=(0, 2)))

    def _outcomes(self, chances: Array) -> Array:
        """By step, and last for no step."""
        return np.concatenate([chances @ self._helps, (chances @ (1 - self._helps)).sum(-1, keepdims=True)], axis=-1)

    def _pass_rate(self, arm: Arm) -> Array:
        if arm not in self._rates:
            self._rates[arm] = self._work_out_rate(arm)
        return self._rates[arm]

    def _work_out_rate(self, arm: Arm) -> Array:
        fault_is_redrawn = arm.step <= self._steps if arm.kind == "fresh" else arm.step < self._steps
        rate = np.asarray(np.where(fault_is_redrawn, self._before, self._after), np.float64)
        if arm.kind != "mended":
            return rate
        # A later step may repair the damage. How likely that is depends on this arm's own plays so far.
        count = self.counts.get(arm, Count())
        ratio = (self._changed / self._after) ** count.passes
        odds = self._later_odds * ratio * ((1 - self._changed) / (1 - self._after)) ** (count.plays - count.passes)
        repairs = np.where(arm.step == self._steps, 1, (arm.step > self._steps) * odds / (1 + odds)) * self._helps
        return np.asarray(rate + repairs * (self._changed - rate))


def _worlds(kind: Kind) -> dict[tuple[float, float, float, bool], float]:
    """The prior weight of each set of pass rates (before, after, changed), with whether the change helps."""
    worlds: dict[tuple[float, float, float, bool], float] = {(0.8, 0.8, 0.8, False): 0.01}
    for (after, a), (changed, c), (fresh, f) in product(
        _WITH_THE_FAULT.items(), _WITHOUT_IT.items(), _DRAWN_AFRESH.items()
    ):
        for before, weight in ((after, _FAULT_RECURS), (fresh, 1 - _FAULT_RECURS)):
            rate = before if kind == "fresh" else changed
            helpful = 0 if rate < after + _CLEARLY_MORE else 1 if kind == "fresh" else _A_CHANGE_HELPS
            for helps, share in ((True, helpful), (False, 1 - helpful)):
                world = (before, after, rate if helps else after, helps)
                if share and (before == after or before >= after + _CLEARLY_MORE):
                    worlds[world] = worlds.get(world, 0) + a * c * f * weight * share
    return worlds
