"""Finds a model's quotation in the text that it is said to come from."""

import re

_WORD = re.compile(r"\\[nrt]|(\w+)")
_ELLIPSIS = re.compile(r"\.{3}|…")
_LONGEST = 2000


def find_quotation(quotation: str, text: str) -> str | None:
    """The text's own spelling of the words. Case and punctuation may differ, and an ellipsis may skip some."""
    pieces = [words for piece in _ELLIPSIS.split(quotation[:_LONGEST]) if (words := _words(piece))]
    if len(quotation) > _LONGEST and pieces:
        pieces[-1] = pieces[-1][:-1]
    found = _words(text)
    spelt, first, at = [word[0].casefold() for word in found], None, 0
    for piece in filter(None, pieces):
        wanted = [word[0].casefold() for word in piece]
        starts = (n for n in range(at, len(spelt)) if spelt[n] == wanted[0] and spelt[n : n + len(wanted)] == wanted)
        if (start := next(starts, None)) is None:
            return None
        first, at = start if first is None else first, start + len(wanted)
    if first is None:
        return quotation.strip() if quotation.strip() and quotation.strip() in text else None
    return text[found[first].start() : found[at - 1].end()]


def _words(text: str) -> list[re.Match[str]]:
    """An escaped line break, as JSON has them, is no part of the word after it."""
    return [found for found in _WORD.finditer(text) if found[1]]
