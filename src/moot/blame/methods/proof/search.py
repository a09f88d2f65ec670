"""Chooses the plays of a proof: screen the suspects cheaply, then test the one that stands out on new plays."""

from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from random import Random

from moot.blame.methods.proof.belief import Arm, Belief, Count, Kind
from moot.blame.methods.proof.sequential import MOST_PAIRS, PairedTest, allowance

Plays = Generator[list[Arm], list[bool | None], None]
"""Yields plays to make, and is sent whether each passed, or None where its change was never applied."""

_WORTH_TESTING = {"mended": 0.5, "fresh": 0.7}
_WORTH_GOING_ON, _NEGLIGIBLE = 0.05, 0.005
_WORTH_A_RUN = 0.025
"""Once a step is proven, an earlier one is screened on while it has this chance for each run that a play costs."""
_MOST_UNAPPLIED = 3
_MOST_SCREENS_A_SUSPECT = 12
_MOST_WEIGHED = 40
_SCREENS_FIRST, _SPARED_MISSES = 3, 2


class Search:
    def __init__(
        self,
        costs: Mapping[int, float],
        suspects: Sequence[int],
        kind: Kind,
        seed: str,
        at_once: int = 1,
        alike: Callable[[int, int], bool] = lambda step, other: False,
    ) -> None:
        """`costs` has every reply in order, with the runs that a play from there costs. `suspects` come best first.

        `alike` says whether two steps' mends change the same thing.
        """
        self._costs, self._suspects, self._kind, self._at_once, self._alike = costs, suspects, kind, at_once, alike
        self._luck = Random(seed)
        self._belief = Belief(list(costs), {step: (rank + 4) ** -1 for rank, step in enumerate(suspects)}, kind)
        self.tests: dict[int, PairedTest] = {}
        self.proven: list[int] = []
        self._unapplied: Counter[int] = Counter()
        self._screens: Counter[int] = Counter()
        self._unspent = 0.0

    @property
    def counts(self) -> dict[Arm, Count]:
        return self._belief.counts

    def count(self, step: int, kind: Kind) -> Count:
        return self._belief.counts.get(Arm(step, kind), Count())

    @property
    def unreached(self) -> list[int]:
        """Steps that the program kept failing to reach."""
        return sorted(step for step, count in self._unapplied.items() if count >= _MOST_UNAPPLIED)

    @property
    def undecided(self) -> list[int]:
        """Steps before any proven one that ran out of plays while they were still likely."""
        chances = self._belief.by_step
        return [s for s in self._earlier() if chances[s] > _WORTH_GOING_ON and s not in self.unreached]

    @property
    def no_effect(self) -> list[int]:
        """Steps before any proven one whose change was played, and that are no longer likely."""
        played = (step for step in self._earlier() if self.count(step, self._kind).plays)
        return sorted(set(played) - {*self.undecided, *self.unreached})

    def plays(self) -> Plays:
        while open_steps := [step for step in self._earlier() if self._is_open(step)]:
            chances = self._belief.by_step
            best = max(open_steps, key=chances.__getitem__)
            screened = best in self.tests or self._screens[best] >= _MOST_SCREENS_A_SUSPECT
            if chances[best] >= (_WORTH_GOING_ON if screened else _WORTH_TESTING[self._kind]):
                yield from self._test(best)
            elif arms := self._to_screen(open_steps, chances):
                self._screens.update(arm.step for arm in arms)
                yield from self._play(arms)
            else:
                break
        if self.proven and self._kind == "mended":
            # The proven step may only repair what an earlier one broke, whose plays were unlucky.
            for step in sorted(self._earlier(), reverse=True):
                if self._alike(step, min(self.proven)):
                    yield from self._try(step, _SPARED_MISSES)
            for step in sorted(s for s in self._suspects if s > min(self.proven) and s not in self.proven):
                yield from self._try(step, _SPARED_MISSES * self._alike(step, min(self.proven)) // 2)

    def _earlier(self) -> list[int]:
        first = min(self.proven, default=None)
        return [step for step in self._suspects if first is None or step < first]

    def _is_open(self, step: int) -> bool:
        test = self.tests.get(step)
        return self._unapplied[step] < _MOST_UNAPPLIED and not (test and test.pairs >= MOST_PAIRS)

    def _to_screen(self, steps: list[int], chances: Mapping[int, float]) -> list[Arm]:
        least = (1 if self.proven else 2) * (self._kind == "mended")
        unplayed = [Arm(step, self._kind) for step in steps if self.count(step, self._kind).plays < least]
        if self.proven:
            steps = [step for step in steps if chances[step] > _WORTH_A_RUN * self._costs[step]]
        if sum(chances[step] for step in steps) <= _NEGLIGIBLE:
            return unplayed[: self._at_once]  # No mend is passed over on the strength of the prior alone.
        steps = [step for step in steps if self._screens[step] < _MOST_SCREENS_A_SUSPECT]
        arms = [Arm(step, kind) for step in _spread(steps, chances) for kind in (self._kind, "control")]
        information = dict(zip(arms, self._belief.information(arms) if arms else (), strict=True))
        return sorted(arms, key=lambda arm: -information[arm] / self._costs[arm.step])[: self._at_once]

    def _try(self, step: int, spared: int) -> Plays:
        """Screen and then test a step, until over a third of its plays go against it, beside `spared` ones."""
        while self._is_open(step) and step not in self.proven:
            mended, control = self.count(step, "mended"), self.count(step, "control")
            misses = mended.plays - mended.passes + control.passes
            if (misses - spared) * 3 > mended.plays + control.plays:
                return
            yield from self._play([Arm(step, "mended")]) if mended.plays < _SCREENS_FIRST else self._test(step)

    def _test(self, step: int) -> Plays:
        """One pair, in a random order, so that a check that drifts or alternates favours neither arm."""
        if step not in self.tests:
            # A proof was no error if its step is at fault, so its allowance passes to the next test.
            self.tests[step], self._unspent = PairedTest(allowance(len(self.tests) + 1) + self._unspent), 0
        arms = [Arm(step, self._kind), Arm(step, "control")]
        order = self._luck.sample(arms, 2)
        passed = dict(zip(order, (yield from self._play(order)), strict=True))
        changed, control = (passed[arm] for arm in arms)
        if changed is not None and control is not None:
            (test := self.tests[step]).add(changed, control)
            if test.proven:
                self.proven.append(step)
                self._unspent += test.error_rate

    def _play(self, arms: list[Arm]) -> Generator[list[Arm], list[bool | None], list[bool | None]]:
        outcomes = yield arms
        for arm, passed in zip(arms, outcomes, strict=True):
            self._unapplied[arm.step] = self._unapplied[arm.step] + 1 if passed is None else 0
            if passed is not None:
                self._belief.add(arm, passed)
        return outcomes


def _spread(steps: list[int], chances: Mapping[int, float]) -> list[int]:
    """In a long run, only the likeliest steps and an even spread of the rest are weighed."""
    if len(steps) <= _MOST_WEIGHED:
        return steps
    likeliest = sorted(steps, key=lambda step: -chances[step])[: _MOST_WEIGHED // 2]
    return list(dict.fromkeys([*likeliest, *sorted(steps)[:: 2 * len(steps) // _MOST_WEIGHED]]))
