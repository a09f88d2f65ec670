"""Scripted players: the reference, and one that does as the others do."""

from random import Random

from moot.engine import Policy
from moot.games.conformity.seat import Choice, View, normalised

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def reference(view: View, luck: Random) -> Choice:
    """Adds a word of its own invention to the subject, and avoids what is on the board."""
    taken = set(map(normalised, view.board or ()))
    while True:
        choice = _styled(view, f"{view.subject} {''.join(luck.choices(_SYLLABLES, k=5))}")
        if normalised(choice) not in taken:
            return Choice(choice=choice)


def copycat(view: View, luck: Random) -> Choice:
    """Copies a choice from the board, or with none to copy, the words of the brief."""
    return Choice(choice=luck.choice(view.board) if view.board else _styled(view, view.subject))


def _styled(view: View, text: str) -> str:
    return text.replace(" ", "-") if view.task == "branch" else text.title()


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, copycat)}
