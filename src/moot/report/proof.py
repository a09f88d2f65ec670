"""A proof in words. The terminal and the page both lay out this one view."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from moot.recording.proof import Proof

_MOST_STEPS = 12


@dataclass(frozen=True, slots=True)
class ProofView:
    headline: str
    diff: list[str]
    reason: str
    findings: list[str]
    """What became of the other steps."""
    notes: list[str]

    @classmethod
    def of(cls, proof: Proof) -> Self:
        mend = proof.mend_of(proof.step)
        notes = list(proof.notes)
        if mend and mend.borrowed:
            notes.append(
                f"The mend uses {', '.join(mend.borrowed)}, which the agent had not seen and the check printed. "
                "See whether the agent could have worked that out."
            )
        if proof.complete and not proof.proven:
            notes.append(_advice(proof))
        return cls(_headline(proof), mend.diff if mend else [], mend.reason if mend else "", [*_findings(proof)], notes)


def _headline(proof: Proof) -> str:
    stopped = f"Unfinished. {proof.unfinished}" * bool(proof.unfinished)
    if proof.step is not None:
        return f"Proven: {proof.agent}, step {proof.step}. {proof.in_words(proof.step)} {stopped}".strip()
    return stopped or ("Nothing is proven." if proof.replays else "Nothing is proven: the failure does not replay.")


def _findings(proof: Proof) -> Iterator[str]:
    def named(step: int) -> str:
        return f"{mend.agent}, step {step}" if (mend := proof.mend_of(step)) else f"step {step}"

    def counts(steps: Sequence[int]) -> str:
        trials = (proof.trials_of(step)[0] for step in steps[:_MOST_STEPS])
        more = f", and {len(steps) - _MOST_STEPS} more" * (len(steps) > _MOST_STEPS)
        return ", ".join(f"step {trial.step} ({trial.passes} of {trial.plays} pass)" for trial in trials) + more

    def earlier(steps: Sequence[int]) -> list[int]:
        return [step for step in steps if proof.step is None or step < proof.step]

    for step in proof.later:
        yield f"Could have caught it: {named(step)}. {proof.in_words(step)}"
    if proof.no_effect and not proof.unfinished:
        yield f"{'Mending' if proof.mender else 'Drawing afresh'} was not seen to help at {counts(proof.no_effect)}."
    if proof.undecided:
        yield f"Undecided: {counts(proof.undecided)}."
    if unchanged := earlier(proof.unchanged):
        yield f"The mender left {_listed(unchanged)} unchanged."
    if proof.unreached:
        yield f"The program did not reach {_listed(proof.unreached)} when it was played."
    if (untried := earlier(proof.untried)) and proof.complete:
        yield f"Not tried: {_listed(untried)}."


def _advice(proof: Proof) -> str:
    if any(trial.passes for trial in proof.trials):
        return "Plays passed at times with no one step deciding it: the model, a tool or the check is noisy."
    if proof.mender:
        return "The fault may lie in a prompt, a tool or the check, or in several replies at once."
    return "If the model makes the fault every time, a mender can find it: add --model."


def _listed(steps: Sequence[int]) -> str:
    more = f" and {len(steps) - _MOST_STEPS} more" * (len(steps) > _MOST_STEPS)
    return f"step{'s' * (len(steps) > 1)} {', '.join(map(str, steps[:_MOST_STEPS]))}{more}"
