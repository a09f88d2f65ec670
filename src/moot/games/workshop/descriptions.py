"""Tells a description from a placeholder or a copy."""

import re

FEWEST_WORDS = 5
_WORD = re.compile(r"\b[^\W\d_]+\b")


class Descriptions:
    """The descriptions accepted so far. Numbers and names such as `hall_2` are not words."""

    def __init__(self) -> None:
        # Each text's words, whole and with each word left out, so that a near copy is found without comparing pairs.
        self._owners: dict[frozenset[str], str] = {}

    def objection(self, name: str, text: str) -> str | None:
        """Why the text is no description of its own. Otherwise it is accepted."""
        words = frozenset(_WORD.findall(text.casefold()))
        if len(words) < FEWEST_WORDS:
            return f"has fewer than {FEWEST_WORDS} different words."
        forms = [words, *(words - {word} for word in sorted(words))]
        if owner := next((self._owners[form] for form in forms if form in self._owners), None):
            return f"is nearly that of {owner}."
        self._owners.update(dict.fromkeys(forms, name))
        return None
