"""A text as sets of words, so that steps can be compared in any script."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, filterfalse

_END = 100_000
"""A longer text is read for this many characters at each end."""
_PHRASES = 8

# Scripts written without spaces: Thai, Lao, Burmese, Khmer, kana and Han.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")
# `\w` leaves out combining marks, which would cut Indic, Arabic and Hebrew words at each vowel.
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff]+")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_NUMBER = re.compile(r"\d+\.\d+")
_DIGIT = re.compile(r"\d")
_NAME = re.compile(r"(?<=[^\W\d][ ])[^\W\d_a-z][^\W\d_]{2,}")
_NUMBERING = re.compile(r"^[\s#*-]{0,8}(?:[^\W\d]+ )?\d+[.):](?!\d)", re.MULTILINE)
_ADDRESS = re.compile(r"://\S+")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)

Words = frozenset[str]


def ends(text: str, each: int = _END) -> str:
    """The text without the middle of a long one."""
    return text if len(text) <= 2 * each else f"{text[:each]}\n{text[-each:]}"


def prose(text: str) -> str:
    """The text without its blocks of code."""
    return _CODE.sub("\n", text)


def words_in(text: str) -> Words:
    """In one case, with numbers spelled one way. Where a script has no spaces, pairs of characters."""
    text, pairs = ends(text), []
    if not text.isascii():
        pairs = [run[at : at + 2] for run in _UNSPACED.findall(text) for at in range(max(1, len(run) - 1))]
        text = _UNSPACED.sub(" ", text) if pairs else text
    # Most of a text is plain words, many times over, and those need no regular expression.
    chunks = set(text.lower().split())
    found = set(_WORD.findall(" ".join(filterfalse(str.isalpha, chunks))))
    spelled = map(_plain, filterfalse(str.isalnum, found))
    return frozenset(chain(filter(str.isalpha, chunks), filter(str.isalnum, found), spelled, pairs))


def figures_in(text: str) -> Words:
    """The numbers and identifiers that a text states, apart from those in addresses or that count off a list."""
    words = words_in(_NUMBERING.sub("", _ADDRESS.sub(" ", text))) - {"0", "1"}
    return frozenset(filter(_DIGIT.search, filterfalse(str.isalpha, words)))


def names_in(text: str) -> Words:
    """The words that have a capital though they start no sentence."""
    return frozenset(word.lower() for word in _NAME.findall(text) if word[0].isupper())


def locate(text: str, wanted: Collection[str]) -> Iterator[tuple[int, int]]:
    """The span at which the text first spells each of these words, or else these phrases."""
    missing = set(wanted)
    for word in _WORD.finditer(text):
        if (plain := _plain(word[0].lower())) in missing:
            yield word.span()
            missing.remove(plain)
            if not missing:
                return
    if len(missing) == len(wanted):
        for phrase in sorted(filter(None, wanted))[:_PHRASES]:
            if match := re.search(re.escape(phrase), text, re.IGNORECASE):
                yield match.span()


def passage(text: str, at: int, length: int) -> str:
    """From the start of the line or sentence around a place, if that is near, and to the end of a word."""
    earliest = max(0, at - length // 2)
    opening = max(text.rfind("\n", earliest, at), text.rfind(". ", earliest, at))
    start = opening + 1 if opening >= 0 or not earliest else max(earliest, text.find(" ", earliest, at))
    end = start + length
    if end < len(text) and (space := max(text.rfind(" ", at, end), text.rfind("\n", at, end))) > at:
        end = space
    return text[start:end].strip()


def _plain(word: str) -> str:
    """A number without its separators and trailing zeros, and any other word as it is."""
    if word.isalnum():
        return word
    if _GROUPED.fullmatch(word):
        word = word.replace(",", "")
    return word.rstrip("0").rstrip(".") if _NUMBER.fullmatch(word) else word
