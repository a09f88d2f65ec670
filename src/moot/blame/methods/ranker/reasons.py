"""Puts the marks on a step into words. All that is quoted comes from text whose secrets are already masked."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice

from moot.blame.evidence.tokens import ends, locate, passage
from moot.blame.methods.ranker.features import Feature
from moot.blame.methods.ranker.inputs import Mark
from moot.masking import mask_secrets
from moot.trace import Step, Trace

_QUOTE = 200
_EXCERPT = 90
_NAMED = 3
_LONGEST_WORD = 40
_NO_EVIDENCE = "It is listed only for its place and size."
_ARGUMENT_NAME = re.compile(r'(?<!\\)"(\w+)": ')
_ESCAPE = re.compile(r'\\(["\\nrt])')

MarkedFeature = tuple[Feature, Mark]


def step_says(step: Step, quote: str) -> str:
    """The quotation as a sentence to append. A call reads `refund(order: "A-5541")`, without JSON's escapes."""
    if not quote:
        return ""
    if step.speech == step.text or quote in step.speech:
        return f' The step says: "{" ".join(quote.split())}"'
    call = re.sub(r"\}\)$", ")", re.sub(r"^([\w.-]+)\(\{", r"\1(", quote, flags=re.M), flags=re.M)
    call = _ESCAPE.sub(lambda found: " " if found[1].isalpha() else found[1], _ARGUMENT_NAME.sub(r"\1: ", call))
    return f" The step says: {' '.join(call.split())}"


class Explainer:
    def __init__(self, trace: Trace) -> None:
        self._steps = trace.steps
        self._text = cache(lambda at: ends(mask_secrets(trace.steps[at].text)))

    def evidence(self, findings: Sequence[MarkedFeature]) -> str:
        """One sentence on a step's findings, in the order given."""
        clauses = [clause for finding in findings if (clause := self._clause(*finding))]
        if not clauses:
            return _NO_EVIDENCE
        return f"It {'; it '.join(clauses)}."

    def quote(self, step: Step, findings: Sequence[MarkedFeature]) -> str:
        """The passage that holds the strongest finding, else the step's call, else its opening."""
        text = self._text(step.index)
        for _, mark in findings:
            if mark.words and mark.see in (None, step.index) and (span := next(locate(text, mark.words), None)):
                return passage(text, span[0], _QUOTE)
        if step.speech != step.text:
            text = mask_secrets("\n".join(map(str, step.calls)))
        elif step.calls:
            text = text[max(text.find("```"), 0) :]
        return text.strip()[:_QUOTE].rstrip()

    def _clause(self, feature: Feature, mark: Mark) -> str:
        text = self._text(mark.step if mark.see is None else mark.see)
        if "{words}" in feature.says:
            spelled = [text[start:end].strip('"') for start, end in islice(locate(text, mark.words), _NAMED)]
            named = ", ".join(f'"{word[:_LONGEST_WORD]}"' for word in spelled)
            more = f" and {len(mark.words) - _NAMED:,} more" if len(mark.words) > len(spelled) == _NAMED else ""
            return feature.says.format(words=named + more) if spelled else ""
        if "{excerpt}" in feature.says:
            start, _ = next(locate(text, mark.words), (0, 0))
            excerpt = " ".join(passage(text, start, _EXCERPT).split())
            return feature.says.format(see=mark.see, excerpt=f'"{excerpt}"' if excerpt else "nothing came back")
        return feature.says.format(see=mark.see)
