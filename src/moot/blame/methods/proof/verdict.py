"""What a proof makes of a verdict from the log."""

from dataclasses import replace
from typing import TYPE_CHECKING

from moot.blame.verdict import Suspect, Verdict
from moot.trace import Trace

if TYPE_CHECKING:
    from moot.recording.proof import Proof

PROOF = "proof"
_FEWEST_SUSPECTS = 3


def with_proof(verdict: Verdict, proof: "Proof", trace: Trace) -> Verdict:
    if proof.step is None:
        if verdict.accuses and verdict.step in proof.no_effect:
            caveat = f"An experiment changed step {verdict.step}, and that was not seen to help."
            return replace(verdict, caveats=(*verdict.caveats, caveat), confidence="weak")
        return verdict
    mend = proof.mend_of(proof.step)
    reason = f"{proof.in_words(proof.step)} {mend.reason if mend else ''}".strip()
    evidence = {proof.step: reason} | {step: f"It could have caught it. {proof.in_words(step)}" for step in proof.later}
    suspects = [Suspect(trace.steps[step].agent, step, 1, text) for step, text in evidence.items()]
    others = [replace(each, weight=None) for each in verdict.suspects if each.step not in evidence]
    suspects += others[: max(0, _FEWEST_SUSPECTS - len(suspects))]
    fix = f"Add to its system prompt: {mend.instruction}" if mend and mend.instruction else ""
    return Verdict(verdict.source, PROOF, tuple(suspects), reason, fix=fix, confidence="proven")
