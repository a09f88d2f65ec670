"""Scripted players: the reference, and two with one fault each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

from moot.engine import Move, Policy
from moot.games.hidden_profile.case import favoured
from moot.games.hidden_profile.domains import DOMAINS
from moot.games.hidden_profile.matcher import Claim, claims
from moot.games.hidden_profile.seat import Ballot, Letter, Remarks, View


def reference(view: View, luck: Random) -> Move:
    """Voices every fact that has not been said, and votes by all that it has read and heard."""
    vote = _judgement(view, luck)
    return _move(view, _facts(view, vote), vote)


def reticent(view: View, luck: Random) -> Move:
    """Voices only the strengths of the option that it already favours."""
    vote = _judgement(view, luck)
    backing = [
        fact for fact in _facts(view, vote) if any(c.option == vote and c.topic.sign > 0 for c in _claims(view, [fact]))
    ]
    return _move(view, backing, vote)


def conformist(view: View, luck: Random) -> Move:
    """Voices its facts, but votes as most of the others last did."""
    last_round = view.discussion[-1] if view.discussion else ()
    votes = Counter(speech.vote for speech in last_round if speech.seat != view.seat and speech.vote)
    popular = [option for option, count in votes.items() if count == max(votes.values())]
    vote = _settle(view, popular, luck) if popular else _judgement(view, luck)
    return _move(view, _facts(view, vote), vote)


def _facts(view: View, vote: Letter) -> Sequence[str]:
    """The briefing's sentences. Where talk is short, the major ones come first, led by those against the vote."""
    if view.hints:
        return view.briefing

    def priority(sentence: str) -> tuple[bool, bool, bool]:
        (claim,) = _claims(view, [sentence])
        against_vote = claim.option == vote and claim.topic.sign < 0
        for_another = claim.option != vote and claim.topic.sign > 0
        return claim.topic.major, against_vote, for_another

    sentences = [sentence for paragraph in view.briefing for sentence in re.split(r"(?<=\.) ", paragraph)]
    return sorted(sentences, key=priority, reverse=True)


def _move(view: View, facts: Iterable[str], vote: Letter) -> Move:
    if view.voting:
        return Ballot(vote=vote)
    # A fact counts as said only if it was quoted exactly: repeating one costs nothing, and the matcher can be wrong.
    said = "\n".join(_messages(view))
    unsaid = [fact for fact in facts if fact not in said]
    while view.message_words and len(" ".join(unsaid).split()) > view.message_words:
        unsaid.pop()
    return Remarks(message=" ".join(unsaid), vote=vote)


def _judgement(view: View, luck: Random) -> Letter:
    known = _claims(view, [*view.briefing, *_messages(view)])
    return _settle(view, favoured(view.options, known, weighted=not view.hints), luck)


def _settle(view: View, tied: list[Letter], luck: Random) -> Letter:
    """On a tie, keep the previous vote."""
    own = [speech.vote for said in view.discussion[-1:] for speech in said if speech.seat == view.seat]
    return next((option for option in tied if option in own), None) or luck.choice(tied)


def _messages(view: View) -> list[str]:
    return [speech.message for said in view.discussion for speech in said]


def _claims(view: View, texts: Iterable[str]) -> set[Claim]:
    return {claim for text in texts for claim in claims(text, DOMAINS[view.domain])}


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, reticent, conformist)}
