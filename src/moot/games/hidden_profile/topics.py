"""The topics from which facts are generated."""

import re
from dataclasses import dataclass
from random import Random

TOPICS_OF_EACH_SIGN = 18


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


def strength(wording: str, *terms: str) -> Topic:
    return Topic(+1, wording, terms)


def weakness(wording: str, *terms: str) -> Topic:
    return Topic(-1, wording, terms)
