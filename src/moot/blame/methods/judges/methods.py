"""Runs a judge on one log, and turns what it says into a verdict."""

from dataclasses import replace

from moot.blame.methods.judges import paper
from moot.blame.methods.judges.asking import Judge, JudgeAsker, Unjudged
from moot.blame.methods.judges.trace_back import trace_back
from moot.blame.review import Judged
from moot.blame.verdict import Verdict
from moot.masking import mask_secrets
from moot.models import Models, ProviderFailure
from moot.trace import Trace

_PAPERS = {
    "all-at-once": paper.all_at_once,
    "step-by-step": paper.step_by_step,
    "binary-search": paper.binary_search,
    "hybrid": paper.hybrid,
}
CALLS = {
    "trace-back": "2 calls",
    "all-at-once": "1 call",
    "step-by-step": "up to a call for each step",
    "binary-search": "a call for each halving",
    "hybrid": "up to a call for each step of one agent",
}
"""Each method, the default first, with what it takes for a log."""


async def judge_log(
    method: str, models: Models, judge: Judge, trace: Trace, ranked: Verdict, answer: str | None = None
) -> Judged:
    """The trace is masked already. `ranked` is the ranker's verdict, which `trace-back` takes as a hint."""
    asker, caveats = JudgeAsker(models, judge, trace, answer), list[str]()
    try:
        found = await (_PAPERS[method](asker) if method in _PAPERS else trace_back(asker, ranked.suspects, caveats))
    except (Unjudged, ProviderFailure) as problem:
        return Judged(method, judge.model, None, asker.usage, str(problem))
    if asker.shortened:
        caveats.append(f"The log was shortened for the judge: up to {asker.shortened} of its steps were cut.")
    real_names = {shown.agent: step.agent for shown, step in zip(asker.steps, trace.steps, strict=True)}
    suspects = tuple(replace(s, agent=real_names[s.agent], evidence=mask_secrets(s.evidence)) for s in found)
    reason = suspects[0].evidence if suspects else "The judge found no step at fault."
    verdict = Verdict(trace.source, method, suspects, reason, tuple(caveats), "", "", "strong" if suspects else "weak")
    return Judged(method, judge.model, verdict, asker.usage)
