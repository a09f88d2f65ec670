"""Words without their endings, so that "refunded", `issue_refund` and "Refunds" can be matched. English only."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from moot.blame.evidence.tokens import Words, ends

_REACH = 4000
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*")
_ENDING = re.compile(r"(?<=\w{3})(?:i(?:es|ed)|ing|ed|(?<![su])s)$")
_TAIL = re.compile(r"(?<=\w{3})[ey]$|(?<=\w{2}(\w))\1$")
_SENTENCE = re.compile(r"(?<=[.!?;])(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\b(?:Mrs|e\.g|i\.e)\.)(?<!\bProf\.)\s+|\n+")
_QUESTION = re.compile(
    r"(?:,? (?:and|then) )?\b(?:(?:tell|ask|show|ping) (?:me|us)|let (?:me|us) know) "
    r"(?:if|whether|when|how)\b[^.,;!?\n]*",
    re.IGNORECASE,
)
_SHARED_START = 5
_IRREGULAR = {"sent": "send", "paid": "pay", "bought": "buy", "sold": "sell", "made": "make", "wrote": "write"} | {
    "written": "write",
    "built": "build",
    "ran": "run",
    "held": "hold",
    "people": "person",
}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    word = word.lower()
    return _TAIL.sub("", _ENDING.sub("", _IRREGULAR.get(word, word)))


def stems(words: str) -> Words:
    """Of a list of words, written with spaces."""
    return frozenset(map(stem, words.split()))


FILLER = stems(
    "a about after all also am an and any are as at be been before both but by can could d did do does each for from "
    "had has have he her here him his how i if in into is it its just kindly let like ll m me my of on one or our out "
    "please re s she should so some t than thank that the their them then there these they this those to too up us ve "
    "very was we were what when where which while who will with would you your"
)


def pieces(text: str) -> list[str]:
    """The words of a text or of a name in any casing, in order and in lower case."""
    return [piece.lower() for piece in _PIECE.findall(ends(text, _REACH))]


@lru_cache(maxsize=512)
def terms(text: str) -> Words:
    """The stems of the words that carry meaning."""
    return frozenset(map(stem, pieces(text))) - FILLER


def akin(wanted: Collection[str], found: Collection[str]) -> Words:
    """Those of `wanted` that are in `found`, or that start as one there does: "reserve" and "reservation"."""
    starts = {each[:_SHARED_START] for each in found}
    short = {each for each in found if len(each) == _SHARED_START - 1}
    return frozenset(
        each
        for each in wanted
        if each[:_SHARED_START] in starts
        or each[: _SHARED_START - 1] in short
        or (len(each) == _SHARED_START - 1 and any(start.startswith(each) for start in starts))
    )


def without_questions(text: str) -> str:
    """Without "and tell me if it works", whose "if" sets no condition on the rest."""
    return _QUESTION.sub("", text)


def sentences(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, _SENTENCE.split(ends(text, _REACH))))
