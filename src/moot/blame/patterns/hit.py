"""What a rule finds, and how it is quoted. Text is masked before it is cut, so no piece of a key gets through."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from moot.blame.evidence.tokens import ends, locate, passage
from moot.masking import mask_secrets
from moot.trace import Step

_QUOTE = 160
_LISTED = 5


@dataclass(frozen=True, slots=True)
class Hit:
    pattern: str
    agent: str
    step: int
    evidence: str
    """What happened, in a sentence."""
    quote: str
    """Words that stand in the step's text."""

    def __str__(self) -> str:
        return f"{self.agent}, step {self.step}. {self.evidence}"


class Detection(NamedTuple):
    step: Step
    evidence: str
    words: str = ""
    """Where in the step to quote from."""

    def hit(self, pattern: str) -> Hit:
        return Hit(pattern, self.step.agent, self.step.index, mask_secrets(self.evidence), quote(self.step, self.words))


def quote(step: Step, words: str = "", length: int = _QUOTE) -> str:
    """The passage around some words, else the step's opening, on one line."""
    text = ends(mask_secrets(step.text))
    start, _ = next(locate(text, [words[:_QUOTE]]), (0, 0)) if words else (0, 0)
    return " ".join(passage(text, start, length).split())


def listed(steps: Sequence[Step]) -> str:
    return f"steps {', '.join(str(step.index) for step in steps[:_LISTED])}{', ...' * (len(steps) > _LISTED)}"
