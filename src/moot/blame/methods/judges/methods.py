"""Runs a judge on one log, and turns what it says into a verdict."""

from dataclasses import replace

from moot.blame.methods.judges import paper
from moot.blame.methods.judges.asking import Judge, JudgeAsker, Unjudged
from moot.blame.methods.judges.trace_back import trace_back
from moot.blame.review import Judged
from moot.blame.verdict import Suspect, Verdict
from moot.masking import masked
from moot.models import Models, ProviderFailure
from moot.trace import Trace

_PAPERS = {
    "all-at-once": paper.all_at_once,
    "step-by-step": paper.step_by_step,
    "binary-search": paper.binary_search,
    "hybrid": paper.hybrid,
}
CALLS = {
    "trace-back": "1 or 2 calls",
    "all-at-once": "1 call",
    "step-by-step": "up to a call for each step",
    "binary-search": "a call for each halving",
    "hybrid": "up to a call for each step of one agent",
}
"""Each method, the default first, with what it takes for a log."""


async def judge_log(
    method: str, models: Models, judge: Judge, trace: Trace, answer: str | None = None, failure: str | None = None
) -> Judged:
    """All that it is given is masked already. The paper's methods are not told of the `failure`."""
    asker = JudgeAsker(models, judge, trace, answer, None if method in _PAPERS else failure)
    try:
        verdict = _unquoted(await _PAPERS[method](asker)) if method in _PAPERS else await trace_back(asker)
    except (Unjudged, ProviderFailure) as problem:
        return Judged(method, judge.model, None, asker.usage, str(problem))
    caveats = verdict.caveats
    if asker.shortened:
        caveats += (f"The log was shortened for the judge: up to {asker.shortened} of its steps were cut.",)
    real_names = {shown.agent: step.agent for shown, step in zip(asker.steps, trace.steps, strict=True)}
    suspects = tuple(replace(suspect, agent=real_names[suspect.agent]) for suspect in verdict.suspects)
    verdict = replace(masked(replace(verdict, suspects=suspects)), source=trace.source, method=method, caveats=caveats)
    return Judged(method, judge.model, verdict, asker.usage)


def _unquoted(suspects: list[Suspect]) -> Verdict:
    """The paper's methods give no quotation to check, so their verdicts are weak."""
    return Verdict("", "", tuple(suspects), suspects[0].evidence if suspects else "The judge found no step at fault.")
