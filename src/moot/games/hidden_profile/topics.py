"""The topics from which facts are generated."""

import re
from dataclasses import dataclass
from random import Random

TOPICS_OF_EACH_SIGN = 18
MAJOR_WEIGHT = 3
"""How many minor facts the scripted players take a major one to be worth."""


@dataclass(frozen=True, slots=True, eq=False)
class Topic:
    """Something that can be true of an option, and the words by which it is known in a message."""

    sign: int
    """+1 for a strength, -1 for a weakness."""
    wording: str
    """Follows the option's name. `{3-9}` stands for a number in that range, and `{rats/mice}` for either word."""
    terms: tuple[str, ...]
    """Groups of key terms, of which a statement needs one from each. The first group is the subject, and the rest
    say something of it. Hyphens join a phrase, `#` is any number, and `!word` is that word under a negation."""
    major: bool
    context: str
    """A clause that shows how much it matters, for the set-up in which facts are of unequal weight."""

    @property
    def weight(self) -> int:
        return self.sign * (MAJOR_WEIGHT if self.major else 1)

    def in_context(self, sentence: str) -> str:
        return f"{sentence.removesuffix('.')}, {self.context}."

    def sentence(self, name: str, luck: Random) -> str:
        def fill(slot: re.Match[str]) -> str:
            if "/" in slot[1]:
                return luck.choice(slot[1].split("/"))
            return str(luck.randint(*map(int, slot[1].split("-"))))

        return f"{name} {re.sub('{(.+?)}', fill, self.wording)}"


@dataclass(frozen=True, slots=True, eq=False)
class Domain:
    noun: str
    """What an option is called, before its letter."""
    question: str
    topics: tuple[Topic, ...]


def strength(wording: str, *terms: str, major: str = "", minor: str = "") -> Topic:
    return Topic(+1, wording, terms, bool(major), major or minor)


def weakness(wording: str, *terms: str, major: str = "", minor: str = "") -> Topic:
    return Topic(-1, wording, terms, bool(major), major or minor)
