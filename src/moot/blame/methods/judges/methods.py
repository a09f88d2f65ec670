"""Runs a judge on one log, and turns what it says into a verdict."""

from dataclasses import dataclass, replace

from moot.blame.methods.judges import paper
from moot.blame.methods.judges.asking import Judge, JudgeSession, Unjudged
from moot.blame.methods.judges.trace_back import trace_back
from moot.blame.verdict import Verdict
from moot.masking import mask_secrets
from moot.models import Models, ProviderFailure
from moot.store import Usage
from moot.trace import Trace

_PAPERS = {
    "all-at-once": paper.all_at_once,
    "step-by-step": paper.step_by_step,
    "binary-search": paper.binary_search,
    "hybrid": paper.hybrid,
}
METHODS = ("trace-back", *_PAPERS)


@dataclass(frozen=True)
class Judged:
    """A verdict or, with none, why not."""

    verdict: Verdict | None
    usage: Usage
    problem: str = ""


async def judge_log(
    method: str, models: Models, judge: Judge, trace: Trace, ranked: Verdict, answer: str | None = None
) -> Judged:
    """`ranked` is the ranker's verdict, which `trace-back` takes as a hint."""
    session, caveats = JudgeSession(models, judge, trace, answer), list[str]()
    try:
        found = await (_PAPERS[method](session) if method in _PAPERS else trace_back(session, ranked.suspects, caveats))
    except (Unjudged, ProviderFailure) as problem:
        return Judged(None, session.usage, str(problem))
    if session.shortened:
        caveats.append(f"The log was shortened for the judge: up to {session.shortened} of its steps were cut.")
    real_names = {shown.agent: step.agent for shown, step in zip(session.steps, trace.steps, strict=True)}
    suspects = tuple(replace(s, agent=real_names[s.agent], evidence=mask_secrets(s.evidence)) for s in found)
    reason = suspects[0].evidence if suspects else "The judge found no step at fault."
    return Judged(Verdict(trace.source, method, suspects, reason, tuple(caveats)), session.usage)
