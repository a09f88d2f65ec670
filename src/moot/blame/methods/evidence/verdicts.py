"""From a run's findings to its verdict. The ranker only orders the steps that no finding tells apart."""

from collections.abc import Sequence
from dataclasses import replace

from moot.blame.methods.evidence.finding import Finding
from moot.blame.methods.ranker import Ranker, RankerInput
from moot.blame.verdict import Suspect, Verdict

EVIDENCE = "evidence"


def verdict_from(run: RankerInput, findings: Sequence[Finding], ranker: Ranker) -> Verdict:
    """A weak finding leads only where the log shows all that the agents knew, and the user asked just once."""
    telling = run.is_typed and len(run.dialogue.requests) <= 1
    ranked = ranker.weigh(run, [each.step for each in findings if each.strong or telling])
    found = {each.step: each for each in findings}
    suspects = tuple(_with(found[each.step], each) if each.step in found else each for each in ranked.suspects)
    reason = suspects[0].evidence if ranked.step in found else ranked.reason
    caveats = tuple(each for each in ranked.caveats if each != ranker.scope)
    return backed(Verdict(ranked.source, EVIDENCE, suspects, reason, caveats), findings)


def backed(verdict: Verdict, findings: Sequence[Finding]) -> Verdict:
    """Strong if a strong finding is at its step."""
    for each in findings:
        if each.strong and each.step == verdict.step:
            return replace(verdict, reason=each.evidence, kind=each.kind, fix=each.fix, confidence="strong")
    return verdict


def _with(finding: Finding, suspect: Suspect) -> Suspect:
    quote = finding.done.quote if finding.done.step == finding.step else ""
    return replace(suspect, evidence=finding.evidence, quote=quote)
