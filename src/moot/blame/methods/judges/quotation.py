"""Checks a judge's quotation against the step that it is said to come from."""

import re

from moot.blame.methods.judges.condense import unescaped
from moot.trace import Step

_SHORTEST, _MOST_WORDS = 8, 80
_BETWEEN_WORDS = r"(?:\\[nrt]|\W){1,80}"


def quotation(words: str, step: Step) -> str:
    """The step's own spelling of the words, or nothing. The judge saw them unescaped, so punctuation may differ."""
    words = words.strip()
    pattern = _BETWEEN_WORDS.join(re.findall(r"\w+", words)[:_MOST_WORDS])
    if not pattern or len(words) < min(_SHORTEST, len(step.text.strip())):
        return ""
    if words in step.text:
        return words
    pattern = f'"?{pattern}"?'
    found = re.search(pattern, step.text) or re.search(pattern, unescaped(step))
    return found[0] if found else ""
