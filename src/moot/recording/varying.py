"""What differs between two runs of one program though nothing has changed: clocks and random ids."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_VARYING = re.compile(
    rf"""(?<![A-Za-z0-9])(?:
        [0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}}
      | \d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?
      | (?:[MTWFS][a-z]{{2,8}},?\ )?(?:{_MONTH}\ +\d\d?|\d\d?\ {_MONTH})(?:,?\ \d{{4}})?
      | \d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\ ?[AP]M)?
      | \d{{1,9}}\.\d{{5,}} | \d{{9,20}}\.\d+ | \d{{1,9}}(?:\.\d+)?\ ?ms | \d{{1,9}}\.\d+\ ?s
      | [A-Za-z]{{1,12}}[-_\#](?:\d{{3,}}|[0-9a-f]{{6,}})(?!-[0-9a-f]{{4}}-)
      | [0-9a-f]{{6,}} | (?=[A-Za-z]{{0,63}}\d)[A-Za-z0-9]{{6,}}
    )(?![A-Za-z0-9])""",
    re.VERBOSE,
)
_WORD = re.compile(r"\w+")
# A clock, an id or a word, whole. An escape in JSON is no part of the word after it.
_TERM = re.compile(rf"\\[nrt] | (?:{_VARYING.pattern})(?![\w-]|\.\d) | \w+(?:(?:-|\.(?=\d))\w+)*", re.VERBOSE)
_NOT_A_WORD = re.compile(r"[\d_]")
_LONGEST_COUNT, _NEARBY = 2, 24


def varying_in(text: str) -> list[str]:
    return _VARYING.findall(text)


def without_varying(text: str) -> str:
    return _VARYING.sub("#", text)


def terms_in(text: str) -> list[str]:
    return _TERM.findall(text)


class NewValues:
    """The clocks, ids and counters that a play has in place of its recording's."""

    def __init__(self) -> None:
        self._new: dict[str, tuple[str, str]] = {}
        """By the old value: the new one and, for a small number, the word before it."""

    def learn(self, recorded: str, sent: str) -> None:
        kept = cache(lambda: set(terms_in(sent)))
        for before, after in _lines_of_one_form(recorded, sent):
            terms = terms_in(before)
            for label, old, new in zip(["", *terms], terms, terms_in(after), strict=False):
                # A value that the request still holds somewhere has not been replaced.
                if old != new and _NOT_A_WORD.search(old + new) and not (old in sent and old in kept()):
                    self._new[old] = new, label.lower() * (len(old) <= _LONGEST_COUNT)

    def put_in(self, text: str) -> str:
        """A small number may be there by chance, so it is replaced only after its word, or as an id."""

        def updated(found: re.Match[str]) -> str:
            new, label = self._new.get(found[0], (found[0], ""))
            lead = text[max(0, found.start() - _NEARBY) : found.start()].lower()
            return new if not label or re.search(rf"(?:{re.escape(label)}|#|(?<![a-z])id)[^\d,]*$", lead) else found[0]

        return _TERM.sub(updated, text) if self._new else text


def _lines_of_one_form(recorded: str, sent: str) -> Iterator[tuple[str, str]]:
    """Lines that stand in each other's place, and differ only in their terms."""
    before, after = recorded.splitlines(), sent.splitlines()
    if len(before) != len(after):
        old_forms, new_forms = ([_TERM.sub("#", line) for line in lines] for lines in (before, after))
        blocks = SequenceMatcher(None, old_forms, new_forms).get_matching_blocks()
        before = [line for block in blocks for line in before[block.a : block.a + block.size]]
        after = [line for block in blocks for line in after[block.b : block.b + block.size]]
    pairs = ((old, new) for old, new in zip(before, after, strict=True) if old != new)
    return ((old, new) for old, new in pairs if _TERM.sub("#", old) == _TERM.sub("#", new))


def likeness(first: str, second: str) -> float:
    """The share of their words that two texts have in common."""
    ours, theirs = set(_WORD.findall(first)), set(_WORD.findall(second))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1
