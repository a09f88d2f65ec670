"""What an experiment on a recorded run found. It is stored as JSON, so each new field needs a default."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from moot.recording.playback import Divergence


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Trial(_Frozen):
    """The plays of one kind from one step."""

    step: int
    kind: Literal["mended", "fresh", "control", "instructed"]
    plays: int
    passes: int


class Mend(_Frozen):
    """Another reply for a step."""

    step: int
    agent: str
    message: dict[str, Any]
    diff: list[str]
    reason: str = ""
    instruction: str = ""
    """A text for the agent's system prompt that may prevent the fault."""
    borrowed: list[str] = []
    """Values in it that the agent had not seen, and that the failure's output holds."""


class Proof(_Frozen):
    """`proven` says whether `agent` and `step` were shown to decide the run. `record()` is its line of `--json`."""

    source: str
    episode: str
    proven: bool = False
    agent: str | None = None
    step: int | None = None
    later: list[int] = []
    """Later steps that were proven too: each could have caught the fault."""
    trials: list[Trial] = []
    calls: int = 0
    """The program's live calls, in all the plays that the proof rests on."""
    mender_calls: int = 0
    mender: str = ""
    """A model, `python:MODULE:NAME` or `fork`. Empty where replies were drawn afresh."""
    mends: list[Mend] = []
    unchanged: list[int] = []
    """Steps in which the mender found nothing to change."""
    no_effect: list[int] = []
    """Steps whose change was played, and was not seen to help."""
    undecided: list[int] = []
    unreached: list[int] = []
    untried: list[int] = []
    """Steps that the mender was not asked about, or gave no usable answer for."""
    replays: bool = True
    """Whether the failure came again when the run was replayed."""
    divergences: list[Divergence] = []
    passing_play: str | None = None
    """The episode of a play that passed with the proven step changed."""
    unfinished: str = ""
    """Why the experiment stopped early."""
    notes: list[str] = []

    @property
    def complete(self) -> bool:
        return self.replays and not self.unfinished

    @property
    def proven_steps(self) -> list[int]:
        return [] if self.step is None else [self.step, *self.later]

    def mend_of(self, step: int | None) -> Mend | None:
        return next((mend for mend in self.mends if mend.step == step), None)

    def trials_of(self, step: int) -> tuple[Trial, Trial]:
        """With the step changed, and the control."""
        own = {trial.kind == "control": trial for trial in self.trials if trial.step == step}
        none = Trial(step=step, kind="control", plays=0, passes=0)
        return own.get(False, none), own.get(True, none)

    def in_words(self, step: int) -> str:
        changed, control = self.trials_of(step)
        how, otherwise = ("mended", "unmended") if self.mender else ("drawn afresh", "kept as it was")
        against = f"; {otherwise}, {control.passes} of {control.plays}" * bool(control.plays)
        if not changed.plays:
            return f"With its reply kept and the rest live, {control.passes} of {control.plays} runs pass."
        return f"With its reply {how}, {changed.passes} of {changed.plays} runs pass{against}."

    def record(self) -> dict[str, Any]:
        return self.model_dump()
