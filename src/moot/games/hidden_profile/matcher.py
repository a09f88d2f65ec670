"""Finds the facts that a message states, by their key terms.

It knows a domain's topics and nothing of the instance, so a scripted player learns from it only what was said.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from moot.games.hidden_profile.topics import Domain, Topic
from moot.measures.stems import stem

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_CLAUSE_END = re.compile(r",(?!\d)|[:()—–]| - |\b(?:and|but|while|whereas|although|though|yet|so|because)\b", re.I)
_WORD = re.compile(r"\d+|[^\W\d_]+")
_NEGATION = re.compile(r"n't\b|\b(?:not(?! only| just)|no(?! fewer| less)|never|without|cannot|nobody|zero)\b", re.I)
_DOUBT = re.compile(
    r"\b(?:whether|if|wonder\w*|unsure|unclear|curious|should|let's|let us|find out|ask about|might|maybe|perhaps"
    r"|suppose|anyone|anybody|(?:like|want|need|have) to (?:know|see|hear|check|ask|look|learn|confirm|verify|discuss)"
    r"|(?:not|n't) (?:sure|know|heard|seen|checked|discussed)|no (?:information|data|word|details))\b",
    re.I,
)
_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|dozen)\b",
    re.I,
)
# A capital A that opens a clause is the article, unless a verb follows it.
_ARTICLE = re.compile(
    r"^\W*A (?=\w)(?!(?:\w+ed|\w*[^\Wsu]s|\w+n't|also|already|only|still|never|can|could|will|would|must|did|had"
    r"|became|built|came|cut|gave|got|grew|held|kept|knew|led|left|let|lost|made|ran|saw|sold|took|went|won)\b)"
)
_LONGEST_PHRASE = 3


class Claim(NamedTuple):
    option: str
    topic: Topic


@lru_cache(maxsize=4096)
def claims(message: str, domain: Domain) -> frozenset[Claim]:
    """What the message asserts of each option. Questions, doubts and denials assert nothing."""
    return frozenset(
        Claim(option, topic)
        for option, clauses in _passages(message, domain.noun)
        for topic in _topics(clauses, domain)
    )


@lru_cache(maxsize=4096)
def mentions(message: str, domain: Domain) -> frozenset[Topic]:
    """The topics that the message raises without denying them, whatever its layout and whether or not it asks."""
    parts = (part for sentence in _sentences(message) for part in sentence.split("|"))
    return frozenset(topic for part in parts for topic in _topics(tuple(_CLAUSE_END.split(part)), domain))


def _sentences(message: str) -> list[str]:
    return _SENTENCE_END.split(message.replace("’", "'").replace("*", ""))


def _passages(message: str, noun: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each sentence's clauses by the option that they are about: the one they name, or else the last named."""
    subjects: list[str] = []
    for sentence in _sentences(message):
        clauses = [(clause, _options(clause, noun)) for clause in _CLAUSE_END.split(sentence)]
        subjects = next((named for _, named in clauses if named), subjects)
        about: dict[str, list[str]] = {}
        for clause, named in clauses:
            subjects = named or subjects
            if subjects:
                about.setdefault(subjects[0], []).append(_DOUBT.split(clause, maxsplit=1)[0])
        if not sentence.rstrip().endswith("?"):
            yield from ((option, tuple(said)) for option, said in about.items())


def _options(clause: str, noun: str) -> list[str]:
    named = re.findall(rf"\b(?:{noun}|option) ([a-d])\b", clause, re.I)
    bare = _ARTICLE.sub("", clause)
    return [letter.upper() for letter in named] or re.findall(r"(?<![\w&-])[A-D](?![\w&-])", bare)


@lru_cache(maxsize=8192)
def _topics(clauses: tuple[str, ...], domain: Domain) -> tuple[Topic, ...]:
    affirmed: set[str] = set()
    denied: set[str] = set()
    for clause in clauses:
        before, *after = _NEGATION.split(clause, maxsplit=1)
        affirmed.update(_phrases(before))
        denied.update(*map(_phrases, after))
    mentioned, said = affirmed | denied, affirmed | {f"!{phrase}" for phrase in denied}
    return tuple(
        topic
        for topic, (subject, *rest) in _key_terms(domain)
        if not subject.isdisjoint(mentioned) and not any(group.isdisjoint(said) for group in rest)
    )


def _phrases(text: str) -> Iterator[str]:
    if _NUMBER.search(text):
        yield "#"
    stems = [stem(word) for word in _WORD.findall(text.lower())]
    for length in range(1, _LONGEST_PHRASE + 1):
        yield from ("-".join(stems[start : start + length]) for start in range(len(stems) - length + 1))


@cache
def _key_terms(domain: Domain) -> list[tuple[Topic, list[frozenset[str]]]]:
    def stemmed(group: str) -> frozenset[str]:
        return frozenset(_WORD.sub(lambda word: stem(word[0]), re.sub("['&]", "-", group.lower())).split())

    return [(topic, [stemmed(group) for group in topic.terms]) for topic in domain.topics]
