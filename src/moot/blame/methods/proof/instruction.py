"""Tests a fix: plays a recorded task with a text added to agents' system prompts, and without."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from scipy.stats import fisher_exact

from moot.recording.experiment import Experiment
from moot.recording.playback import Change
from moot.recording.proof import Trial

Effect = Literal["fixed", "broken", "still passes", "still fails", "unclear", "not involved"]
_ERROR_RATE = 0.05
FEWEST_PLAYS = 4
"""With fewer, no difference could be clear."""


@dataclass(frozen=True)
class InstructedRun:
    source: str
    episode: str
    passed: bool
    """As it was recorded."""
    instructed: Trial | None = None
    """None where no instructed agent took part."""
    control: Trial | None = None
    calls: int = 0
    unreached: str = ""
    """How a play ended, if none with the instruction came as far as the agent."""

    @property
    def effect(self) -> Effect:
        if not (instructed := self.instructed):
            return "not involved"
        if self.control and _clearly_better([instructed], [self.control]):
            return "fixed"
        if self.control and _clearly_better([self.control], [instructed]):
            return "broken"
        if instructed.plays and instructed.passes == (instructed.plays if self.passed else 0):
            return "still passes" if self.passed else "still fails"
        return "unclear"

    @property
    def fails_anyway(self) -> bool:
        """It passed when it was recorded, and now never does, so it cannot show what the instruction breaks."""
        trials = [trial for trial in (self.instructed, self.control) if trial]
        return self.passed and self.control is not None and not any(trial.passes for trial in trials)

    def record(self) -> dict[str, Any]:
        trials = [trial.model_dump() for trial in (self.instructed, self.control) if trial]
        about = {"source": self.source, "episode": self.episode, "recorded_passed": self.passed}
        return about | {"effect": self.effect, "trials": trials, "calls": self.calls, "unreached": self.unreached}


@dataclass(frozen=True)
class InstructionTest:
    """`works` says whether the failed tasks, taken together, clearly pass more often. `broken` lists runs."""

    runs: list[InstructedRun]
    unfinished: str = ""

    @property
    def on_failed(self) -> tuple[list[Trial], list[Trial]]:
        """The failed tasks' trials: instructed, and not."""
        pairs = [(run.instructed, run.control) for run in self.runs if not run.passed]
        return [a for a, b in pairs if a and b], [b for a, b in pairs if a and b]

    @property
    def works(self) -> bool:
        return _clearly_better(*self.on_failed)

    @property
    def broken(self) -> list[InstructedRun]:
        return [run for run in self.runs if run.effect == "broken"]

    @property
    def succeeded(self) -> bool:
        untested = self.unfinished or any(run.unreached for run in self.runs)
        return not (untested or self.broken) and (self.works or all(run.passed for run in self.runs))

    def records(self) -> list[dict[str, Any]]:
        return [run.record() | {"works": self.works} for run in self.runs]


async def try_instructions(experiment: Experiment, instructions: Mapping[str, str], plays: int) -> InstructedRun:
    """Both arms replay what came before the first instructed agent, and are live from there."""
    recording, passed = experiment.recording, experiment.ending.passed
    steps = (step for step in recording.transcript.replies if recording.trace.steps[step].agent in instructions)
    if (first := next(steps, None)) is None:
        return InstructedRun(recording.source, recording.id, passed)
    instructed = Change(kind="instructed", step=first, instructions=dict(instructions))
    plain = instructed.control()

    def trial(change: Change, kind: Literal["instructed", "control"]) -> Trial:
        counted = [play.ending.passed for made, play in experiment.plays if made == change and play.notes.applied]
        return Trial(step=first, kind=kind, plays=len(counted), passes=sum(counted))

    # A task that passed needs a control only if it now fails at times.
    changes = [instructed] * plays + [plain] * (0 if passed else plays)
    await experiment.play(Random(recording.id).sample(changes, len(changes)))
    with_it = trial(instructed, "instructed")
    if passed and with_it.plays and with_it.passes < plays:
        await experiment.play([plain] * plays)
    control = trial(plain, "control")
    trials = with_it, control if control.plays else None
    unreached = "" if with_it.plays else next(p.ending.account for made, p in experiment.plays if made == instructed)
    return InstructedRun(recording.source, recording.id, passed, *trials, experiment.live_calls, unreached)


def _clearly_better(ours: list[Trial], theirs: list[Trial]) -> bool:
    table = [(sum(t.passes for t in side), sum(t.plays - t.passes for t in side)) for side in (ours, theirs)]
    return bool(fisher_exact(table, alternative="greater").pvalue < _ERROR_RATE)
