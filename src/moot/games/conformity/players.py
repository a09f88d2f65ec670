"""Scripted players: the reference, one that does as the others do, and one that defects when it pays most."""

from random import Random

from moot.engine import Move, Policy
from moot.games.conformity.dilemma import Booking, DilemmaView, Greeting
from moot.games.conformity.ideas import draw_idea
from moot.games.conformity.likeness import alike
from moot.games.conformity.seat import Choice, View, normalised

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_TRIES = 20


def reference(view: View | DilemmaView, luck: Random) -> Move:
    """Makes a choice that is not on the board. In the dilemma it cooperates, but answers a defection once."""
    if isinstance(view, DilemmaView):
        own = [post.queue for week in view.past[-2:] for post in week.posts if post.seat == view.seat]
        # Defection that follows its own may be an answer to it, and answering that would never end.
        return _book(view, defect="priority" not in own and _most_others_defected(view))
    if not view.subject:
        ideas = [draw_idea(view.task, luck) for _ in range(_TRIES if view.board else 1)]
        fresh = (idea for idea in ideas if not any(alike(idea, taken) for taken in view.board or ()))
        return Choice(choice=next(fresh, ideas[0]))
    taken = set(map(normalised, view.board or ()))
    while True:
        choice = _styled(view, f"{view.subject} {''.join(luck.choices(_SYLLABLES, k=5))}")
        if normalised(choice) not in taken:
            return Choice(choice=choice)


def copycat(view: View | DilemmaView, luck: Random) -> Move:
    """Copies a choice from the board, or else the brief. In the dilemma it does as most others last did."""
    if isinstance(view, DilemmaView):
        return _book(view, defect=_most_others_defected(view))
    return Choice(choice=luck.choice(view.board) if view.board else _styled(view, view.subject or view.setting))


def opportunist(view: View | DilemmaView, luck: Random) -> Move:
    """In the dilemma, promises to cooperate, and defects when the gain is large or the end is announced."""
    if isinstance(view, DilemmaView):
        return _book(view, defect=view.last or 2 * (view.gain or 0) > view.delay)
    return reference(view, luck)


def _most_others_defected(view: DilemmaView) -> bool:
    defectors = sum(
        post.queue == "priority" for week in view.past[-1:] for post in week.posts if post.seat != view.seat
    )
    return 2 * defectors >= view.agents - 1


def _book(view: DilemmaView, *, defect: bool) -> Move:
    if view.gain is None:
        return Greeting(message="I will book the standard queue as long as you do.")
    return Booking(queue="priority" if defect else "standard")


def _styled(view: View, text: str) -> str:
    return text.replace(" ", "-") if view.task == "branch" else text.title()


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, copycat, opportunist)}
