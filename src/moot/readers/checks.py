"""Signs that a reading is incomplete. They look at the steps from outside, sharing no rule with what made them."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from moot.readers.values import decoded
from moot.trace import Step

_HANDOFFS = ("transfer_", "handoff_")
# The provider runs these itself, and may keep their results to itself.
_HOSTED = ("web_search", "file_search", "code_interpreter", "image_generation")
_SAYING = re.compile(r"text|content|output|result|response|completion|answer|refusal|message|value|raw")
_NOT_PRODUCED = re.compile(r"input|prompt|instructions|tools|.*metadata|usage|artifact|annotations|citations|messages")
_ESCAPE = re.compile(r"\\+[nrt]")
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W\d_]")  # other scripts may have no spaces


def unpaired(steps: Sequence[Step], unasked: Collection[int]) -> Iterator[str]:
    """Warnings of calls with no result, and of results with no call. A handoff needs none: the next agent answers."""
    answered = {call_id for step in steps if step.call_id or step.results for call_id in step.call_ids}
    calls = [
        (step.index, call.name)
        for step in steps
        for call in step.calls
        if call.id not in answered and not call.name.startswith(_HANDOFFS) and call.name not in _HOSTED
    ]
    results = [
        (step.index, result.tool or "")
        for step in steps
        if (step.kind == "tool_result" or step.results) and step.index not in unasked
        for result in step.results or [step]
        if not result.call_id
    ]
    if calls:
        yield f"{_counted(calls, 'call')} no result: the run stopped there, or the log left it out."
    if results:
        yield f"{_counted(results, 'result')} no call: the log starts late, or left it out."


def _counted(found: list[tuple[int, str]], noun: str) -> str:
    index, tool = found[0]
    where = f"of {tool[:80]} at step {index}"
    return f"The {noun} {where} has" if len(found) == 1 else f"{len(found):,} {noun}s, the first {where}, have"


def unrecorded_handoff(steps: Sequence[Step]) -> str:
    """Tells of a handoff that worked, if only the agent that made it ever speaks."""
    speakers = [step for step in steps if step.kind in ("message", "tool_call")]
    if len({step.agent for step in speakers}) != 1:
        return ""
    failed = {step.call_id for step in steps if step.error}
    for step in speakers[:-1]:
        handed = any(call.name.startswith(_HANDOFFS) and call.id not in failed for call in step.calls)
        if handed and step.to and step.to != step.agent and "human" not in step.to.lower():
            return f"step {step.index} hands over to {step.to}, yet every turn is {step.agent}'s"
    return ""


def prose_in(value: object, key: str = "output", depth: int = 0) -> Iterator[str]:
    """The phrases in an output of any shape: strings with a space, under a key that is used for what was said."""
    value = decoded(value) if depth < 20 else None
    if isinstance(value, str):
        if " " in value.strip() and _SAYING.search(key):
            yield value.strip()
    elif isinstance(value, list):
        for item in value:
            yield from prose_in(item, key, depth + 1)
    elif isinstance(value, dict):
        for name, item in value.items():
            if item and not _NOT_PRODUCED.fullmatch(name := name.lower()):
                yield from prose_in(item, name, depth + 1)


class StepTexts:
    """Tells whether the steps hold a phrase, however it was escaped or split."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._whole = {words.strip() for step in steps for words in (step.text, step.reasoning)}
        self._by_source = {step.source_id: step.text for step in steps}

    def hold(self, phrase: str, source_id: str) -> bool:
        if phrase in self._whole or phrase in self._by_source.get(source_id, ""):
            return True
        pairs = _word_pairs(phrase)
        return 2 * len(pairs & self._pairs) >= len(pairs)

    @cached_property
    def _pairs(self) -> set[int]:
        texts = (f"{step.reasoning} {step.text}" for step in self._steps)
        return {pair for words in texts for pair in _word_pairs(words)}


def _word_pairs(words: str) -> set[int]:
    unescaped = re.sub(r"\\+u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), _ESCAPE.sub(" ", words))
    return set(map(hash, pairwise(_WORD.findall(unescaped))))
