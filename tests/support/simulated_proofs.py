"""Proofs of simulated programs, whose plays are coin tosses with known odds."""

from contextlib import suppress
from dataclasses import dataclass
from random import Random

from moot.blame.methods.proof.search import Search


@dataclass
class Simulated:
    helping: list[int]
    """The planted step, then those that can repair it."""
    proven: list[int]
    runs_worth: float
    """The live calls of all plays, over the calls of one run."""

    @property
    def planted(self):
        return next(iter(self.helping), None)

    @property
    def first(self):
        return min(self.proven, default=None)


def simulate(seed, *, noise=0.0, recurs=1.0, kind="mended", flaky=None, later=0, alike=True, reworded=1 / 3):
    """A run of 10 to 50 calls with a planted fault, whose suspects come in a random order.

    A share `noise` of plays end the other way by luck. The live model makes the fault again with chance `recurs`.
    `later` steps after it can repair it, by mends that are `alike` or not.
    With `flaky`, no reply is at fault and every play passes with that chance.
    """
    luck = Random(seed)
    calls = luck.randint(10, 50)
    planted = luck.randrange(calls)
    repairing = luck.sample(range(planted + 1, calls), min(later, calls - planted - 1))
    helping = [] if flaky is not None else [planted, *repairing]
    suspects = [step for step in range(calls) if kind == "fresh" or step in helping or luck.random() < reworded]
    luck.shuffle(suspects)
    if not suspects:
        return Simulated([], [], 0)

    def passes(arm):
        if flaky is not None:
            return luck.random() < flaky
        redrawn = arm.step < planted or (arm.step == planted and arm.kind == "fresh")
        sound = (arm.kind == "mended" and arm.step in helping) or (redrawn and luck.random() >= recurs)
        return sound != (luck.random() < noise)

    costs = {step: 1.2 - step / calls for step in range(calls)}
    search = Search(costs, suspects, kind, str(seed), 1, lambda *steps: alike and set(steps) <= set(helping))
    plays, outcomes, live = search.plays(), None, 0
    with suppress(StopIteration):
        while arms := plays.send(outcomes):
            outcomes = [passes(arm) for arm in arms]
            live += sum(calls - arm.step - (arm.kind != "fresh") for arm in arms)
    return Simulated(helping, search.proven, live / calls)
