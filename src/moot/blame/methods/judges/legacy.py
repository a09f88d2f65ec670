"""Reads the verdicts of `trace-back` in older stores, which kept its replies and had other prompts."""

from contextlib import suppress

from moot.blame.methods.judges.asking import subject_of
from moot.blame.methods.judges.quotation import quotation
from moot.blame.review import Judged
from moot.blame.verdict import Suspect, Verdict
from moot.engine import Record
from moot.masking import masked
from moot.models.answers import Unusable, parse
from moot.store import CallJournal, Usage
from moot.trace import Trace

_CAVEAT = "An earlier version of the judge gave this verdict, and had to name a step."


class _FinalAnswer(Record):
    reason: str
    step: int
    quote: str


def legacy_verdict(journal: CallJournal, trace: Trace) -> Judged | None:
    trace = masked(trace)
    for call in journal.latest_about(subject_of(trace)):
        with suppress(Unusable):
            answer = parse(call.reply.text, _FinalAnswer)
            if 0 <= answer.step < len(trace.steps):
                step, reason = trace.steps[answer.step], masked(answer.reason)
                suspect = Suspect(step.agent, step.index, evidence=reason, quote=quotation(answer.quote, step))
                verdict = Verdict(trace.source, "trace-back", (suspect,), reason, (_CAVEAT,))
                return Judged(verdict.method, call.model, verdict, Usage())
    return None
