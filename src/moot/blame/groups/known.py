"""What users and tools have said so far in a run, to hold a call's arguments against."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from moot.blame.evidence import Evidence, Role, Words
from moot.blame.evidence.exchanges import Exchange, fields_of
from moot.blame.evidence.mentions import Mention
from moot.blame.evidence.tokens import words_in
from moot.blame.evidence.values import Reading, values_in


class _Said:
    def __init__(self) -> None:
        self._words, self._values = set[str](), set[Reading]()

    def add(self, words: Words, mentions: Iterable[Mention]) -> None:
        self._words.update(words, (piece for word in words if "_" in word for piece in word.split("_")))
        self._values.update(reading for each in mentions for reading in each.value.given())

    def holds(self, words: Words, figures: list[set[Reading]]) -> bool:
        """A date or an amount may be spelled in another way."""
        return all(each & self._values for each in figures) if figures else words <= self._words


class Known:
    def __init__(self, run: Evidence) -> None:
        self._run, self._read = run, 0
        self._requests = {step.index for step in run.dialogue.requests}
        self._asked, self._given, self._fields = _Said(), _Said(), defaultdict[str, set[str]](set)
        self._answered = defaultdict[int, list[Exchange]](list)
        for each in run.exchanges:
            if each.result:
                self._answered[each.result.index].append(each)
        if -1 in self._requests:
            self._asked.add(words_in(run.trace.task), (each for each in run.mentions.asked if each.step.index < 0))

    def read_up_to(self, end: int) -> None:
        run = self._run
        for at in range(self._read, end):
            if at in self._requests:
                self._asked.add(run.words[at], run.mentions.at[at])
            elif run.roles[at] is not Role.AGENT and at not in run.dialogue.relays:
                self._given.add(run.words[at], run.mentions.at[at])
            for key, value in (field for each in self._answered.get(at, ()) for field in fields_of(each.data)):
                self._fields[key].add(spelled(value).casefold())
        self._read = end

    def mismatches(self, key: str, value: object) -> Iterator[str]:
        """The kinds of feature that an argument shows."""
        text = spelled(value)
        words, figures = words_in(text.replace("_", " ")), [set(each.sought()) for each in values_in(text, key)]
        if not self._asked.holds(words, figures):
            yield "not_asked"
            if not self._given.holds(words, figures):
                yield "not_given"
        if key in self._fields and text.casefold() not in self._fields[key]:
            yield "differs"


def spelled(value: object) -> str:
    """So that 3.0 is 3, and truth values are as JSON has them."""
    text = str(value)
    return text.removesuffix(".0") if isinstance(value, float) else text.lower() if isinstance(value, bool) else text
