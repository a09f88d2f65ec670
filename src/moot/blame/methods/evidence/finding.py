"""A fault that a reader can check in the log, by comparing two places in it."""

from dataclasses import dataclass, replace
from typing import Self

from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.mentions import Mention
from moot.blame.evidence.tokens import ends, passage
from moot.trace import Step

_QUOTE = 160
_EXCERPT = 90

FIXES = {
    "altered_value": "Have {agent} copy such values as given, or check them in code against their source.",
    "unsupported_value": "Have {agent} take values only from the user or a tool, and say so when it has none.",
    "misread_result": "Have {agent} quote the part of the result that it relies on, or select it in code.",
    "dropped_constraint": "Have {agent} pass on the user's conditions word for word.",
    "broken_constraint": "Have {agent} check each call against the user's conditions, or enforce them in the tool.",
    "ignored_error": "Have {agent} try again or report it when a tool fails.",
    "loop": "Limit how often {agent} may repeat itself, and tell it what to do when nothing new comes back.",
    "repeated_action": "Make the tool idempotent, or have {agent} check what has been done before it acts.",
    "early_stop": "Have {agent} check every part of the request against the calls made before it finishes.",
}
"""By kind of finding."""


@dataclass(frozen=True, slots=True)
class Passage:
    step: int | None
    """None for a task that stands in no step."""
    agent: str
    quote: str

    @classmethod
    def of(cls, step: Step, words: str = "") -> Self:
        """Around some words, else the step's opening."""
        text = ends(step.text)
        quote = passage(text, max(0, text.find(words)), _QUOTE)
        return cls(step.index if step.index >= 0 else None, step.agent, " ".join(quote.split()))


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    agent: str
    step: int
    strong: bool
    """False where the log also allows an innocent reading."""
    evidence: str
    """Both ends, in a sentence."""
    given: Passage
    """What was asked, or what a tool said."""
    done: Passage
    """What is at odds with that. It comes after `step` where a brief led another agent astray."""
    tool: str = ""
    """The tool concerned, if any."""
    indirect: bool = False
    """True where it rests on something missing, and not on two things at odds."""

    @classmethod
    def at(
        cls, step: Step, kind: str, evidence: str, given: Passage, done: Passage, call: Exchange | None, *, strong: bool
    ) -> Self:
        return cls(kind, step.agent, step.index, strong, evidence, given, done, call.call.name if call else "")

    def by_absence(self) -> Self:
        return replace(self, indirect=True)

    @property
    def fix(self) -> str:
        return FIXES[self.kind].format(agent=self.agent)


def place(step: Step) -> str:
    return f"(step {step.index})" if step.index >= 0 else "(in the task)"


def gave(step: Step, words: str) -> str:
    """As in: The user said A-5541 (step 0)."""
    who = {"user": "The user said", "system": "The instructions said", "tool_result": f"{step.agent} returned"}
    return f"{who.get(step.kind, f'{step.agent} said')} {words} {place(step)}"


def used(mention: Mention) -> str:
    """As in: orders passed A-5514 to get_order (step 5)."""
    step, text = mention.step, mention.value.text
    did = f"passed {text} to {mention.exchange.call.name}" if mention.exchange else f"said {text}"
    return f"{step.agent} {did} {place(step)}"


def quoted(text: str) -> str:
    text = " ".join(text[: 4 * _EXCERPT].split())
    return f'"{text}"' if len(text) <= _EXCERPT else f'"{passage(text, 0, _EXCERPT)}..."'
