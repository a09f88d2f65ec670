"""Steps in which an agent says or does again what it already has."""

from collections import defaultdict, deque
from collections.abc import Sequence

from moot.blame.evidence.tokens import Words
from moot.trace import Step

_ALIKE = 0.8
"""The share of their words that two steps must have in common."""
_RECENT = 8
"""Near repeats are sought among this many of the agent's turns, which keeps the search linear. Exact ones, anywhere."""


def find_repeats(steps: Sequence[Step], step_words: Sequence[Words]) -> dict[int, int]:
    originals: dict[int, int] = {}
    first: dict[tuple[str, Words], int] = {}
    recent: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_RECENT))
    for step in steps:
        words = step_words[step.index]
        if not words:
            continue
        earlier = first.setdefault((step.agent, words), step.index)
        if earlier == step.index:
            earlier = next((at for at in recent[step.agent] if alike(words, step_words[at])), earlier)
        if earlier != step.index:
            originals[step.index] = originals.get(earlier, earlier)
        recent[step.agent].append(step.index)
    return originals


def alike(one: Words, other: Words) -> bool:
    if min(len(one), len(other)) < _ALIKE * max(len(one), len(other)):
        return False
    shared = len(one & other)
    return shared >= _ALIKE * (len(one) + len(other) - shared)
