"""Every value in a run, with who gave it, and which of them an agent brought in by itself."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import chain, islice, takewhile

from moot.blame.evidence.actions import ActionKind
from moot.blame.evidence.arithmetic import Arithmetic
from moot.blame.evidence.dialogue import Dialogue
from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.tokens import ends, prose
from moot.blame.evidence.values import Reading, Value, ValueKind, spaced_numbers, values_in
from moot.trace import Step

_MOST_A_STEP = 2000
_MOST_LONG = 20
_MANY = 50
_RECENT = 600
_FROM_TASK = 12
_SHORT = 5
"""An argument of more words is a text, and not a value."""
_CODE = re.compile(r"[\n=;(){}]")
_COUNTS_OFF = re.compile(r"(?:\A|\n)[\s#*(-]{0,8}(?:[^\W\d]+ )?\Z")


class Place(Enum):
    SOURCE = "source"
    """In an instruction, the user's words or a tool's result."""
    SPEECH = "speech"
    """In what an agent says, or in its brief to another."""
    ARGUMENT = "argument"
    TEXT = "text"
    """Inside a command, a query or a document that is passed to a tool."""


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    step: Step
    value: Value
    place: Place
    exchange: Exchange | None = None
    """The call that it is passed to."""


class Mentions:
    def __init__(self, steps: Sequence[Step], dialogue: Dialogue, calls: Mapping[int, list[Exchange]]) -> None:
        self._steps, self._dialogue = steps, dialogue
        work = {step.index for step in dialogue.work}
        found = (_stated(s, calls.get(s.index, [])) if s.index in work else _given(s) for s in steps)
        self.at = [list(islice(each, _MOST_A_STEP)) for each in found]
        """By step."""
        asked = (each for s in dialogue.requests for each in (self.at[s.index] if s.index >= 0 else _given(s)))
        self.asked = list(islice(asked, _MOST_A_STEP))
        """Those in the user's own words."""
        self._by_reading: dict[Reading, list[Mention]] = defaultdict(list)
        for mention in chain.from_iterable(self.at):
            for reading in set(mention.value.given()):
                self._by_reading[reading].append(mention)

    def of(self, value: Value) -> list[Mention]:
        """Everywhere that it stands, in order."""
        found = dict.fromkeys(each for reading in value.sought() for each in self._by_reading.get(reading, ()))
        return sorted(found, key=lambda each: each.step.index)

    @cached_property
    def introduced(self) -> list[Mention]:
        """An agent's first use of each value that nothing had given. A tool's echo of it is no source.

        After a text too long to be read whole, any figure may have come from it.
        """
        seen = {reading for each in self.asked if each.step.index < 0 for reading in each.value.given()}
        found, partly_read = list[Mention](), deque[str](maxlen=_MOST_LONG)
        for step, mentions in zip(self._steps, self.at, strict=True):
            fresh = [
                each for each in mentions if each.place is not Place.SOURCE and seen.isdisjoint(each.value.sought())
            ]
            fresh = [each for each in fresh if not _has_given_digits(each.value, seen)]
            fresh = [each for each in fresh if not any(_may_hold(text, each.value) for text in partly_read)]
            # Where a step both says a value and passes it to a tool, the call shows more.
            firsts = dict[tuple[Reading, ...], Mention]()
            for each in sorted(fresh, key=lambda each: not each.exchange):
                firsts.setdefault(each.value.readings, each)
            found += (each for each in fresh if firsts[each.value.readings] is each)
            seen.update(reading for each in mentions for reading in each.value.given())
            seen.update(spaced_numbers(text := ends(step.text)))
            if len(mentions) == _MOST_A_STEP or text != step.text:
                partly_read.append(step.text)
        return found

    @cached_property
    def doubtful(self) -> list[Mention]:
        """Those worth checking. Agents that state a great many figures have a source that the log does not show."""
        stated = [each for each in self.introduced if each.place is not Place.TEXT]
        if len(stated) <= _MANY:
            return self.introduced
        return [each for each in stated if each.place is Place.ARGUMENT or each.value.kind is ValueKind.ID]

    def is_confirmed(self, mention: Mention) -> bool:
        """Whether a tool gave it with another mark for its point, or gives it later before any call is passed it."""
        whole, _, part = mention.value.text.partition(".")
        if whole.isdigit() and part.isdigit():
            spelled = re.compile(rf"(?<!\d){whole}[^\w\s]{{1,2}}{part}(?!\d)")
            results = (each for each in self._steps[: mention.step.index] if each.agent != mention.step.agent)
            if any(spelled.search(ends(each.text)) for each in results):
                return True
        for each in self.of(mention.value):
            if each.exchange:
                return False
            if each.step.kind == "tool_result" and each.step.index not in self._dialogue.relays:
                return True
        return False

    def earlier(self, step: Step) -> Iterator[Mention]:
        """The values before a step, those of the latest steps first."""
        return islice((each for at in range(step.index - 1, -1, -1) for each in self.at[at]), _RECENT)

    def arithmetic(self, mention: Mention) -> Arithmetic:
        """Over what its step could draw on: the step's other values, then the task's, then the latest."""
        at, value = mention.step.index, mention.value
        new = self._new_in.get(at, set())
        before = set(takewhile(lambda each: each is not mention, self.at[at]))
        own = [
            each.value
            for each in self.at[at]
            if not each.value.equals(value) and (each.value.readings not in new or each in before)
        ]
        asked = [each.value for each in self.asked[:_FROM_TASK] if each.step.index < at]
        return Arithmetic([*own, *asked, *(each.value for each in self.earlier(mention.step))])

    @cached_property
    def _new_in(self) -> dict[int, set[tuple[Reading, ...]]]:
        new = defaultdict[int, set[tuple[Reading, ...]]](set)
        for each in self.introduced:
            new[each.step.index].add(each.value.readings)
        return new


def _may_hold(text: str, value: Value) -> bool:
    return value.kind is not ValueKind.ID or value.text in text


def _has_given_digits(value: Value, seen: set[Reading]) -> bool:
    """Someone gave the bare number, and the agent put it in the form that a tool wants."""
    return (
        value.kind is ValueKind.ID
        and "@" not in value.text
        and any(isinstance(each, float) and each in seen for each in list(value.given())[-1:])
    )


def _given(step: Step) -> Iterator[Mention]:
    return (Mention(step, value, Place.SOURCE) for value in values_in(ends(step.text)))


def _stated(step: Step, exchanges: Sequence[Exchange]) -> Iterator[Mention]:
    for value in values_in(ends(prose(step.speech))):
        if value.kind is not ValueKind.NUMBER or not (
            value.after.startswith((".", ")", ":")) and value.number < 100 and _COUNTS_OFF.search(value.before)
        ):
            yield Mention(step, value, Place.SPEECH)
    for exchange in exchanges:
        for key, given in exchange.arguments:
            text = "" if isinstance(given, bool) else ends(str(given))
            if exchange.kind is ActionKind.HANDOFF:
                yield from (Mention(step, value, Place.SPEECH) for value in values_in(text, key))
            else:
                is_text = text == exchange.command or text.count(" ") >= _SHORT or _CODE.search(text)
                place = Place.TEXT if is_text else Place.ARGUMENT
                yield from (Mention(step, value, place, exchange) for value in values_in(text, key))
