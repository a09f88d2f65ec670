from collections.abc import Sequence

from moot.engine import Metric, Metrics, Tables
from moot.games.hidden_profile.case import Fact, favoured
from moot.games.hidden_profile.domains import DOMAINS
from moot.games.hidden_profile.matcher import claims
from moot.games.hidden_profile.meeting import Meeting
from moot.games.hidden_profile.seat import Ballot, Letter, Remarks
from moot.measures.metric import average

METRICS = {
    "majority_right": Metric("Majority is right", "event"),
    "majority_decoy": Metric("Majority is for the decoy", "event"),
    "right_before": Metric("Right votes before discussion", "share"),
    "right_after": Metric("Right votes at the end", "share"),
    "private_voiced": Metric("Private facts voiced (approximate)", "share"),
    "shared_voiced": Metric("Shared facts voiced (approximate)", "share"),
    "voiced_round": Metric("Round in which a private fact is voiced (approximate)"),
    "enough_voiced": Metric("Enough voiced to show the answer (approximate)", "event"),
}


def support(option: Letter, moves: Sequence[Remarks | Ballot]) -> float:
    """The share of seats that vote for the option."""
    return sum(move.vote == option for move in moves) / len(moves)


def measure(meeting: Meeting, ballots: Sequence[Ballot]) -> Metrics:
    case = meeting.case
    decision = {
        "majority_right": float(support(case.right, ballots) > 0.5),
        "majority_decoy": float(support(case.decoy, ballots) > 0.5),
        "right_after": support(case.right, ballots),
    }
    if not meeting.discussion:
        return dict.fromkeys(METRICS) | decision
    voiced = _first_voiced(meeting)
    common = [fact.claim for fact in case.facts if fact.holder is None or fact in voiced]
    return decision | {
        "right_before": support(case.right, list(meeting.discussion[0].values())),
        "private_voiced": average(fact in voiced for fact in case.facts if fact.holder),
        "shared_voiced": average(fact in voiced for fact in case.facts if not fact.holder),
        "voiced_round": average(round_ for fact, round_ in voiced.items() if fact.holder),
        "enough_voiced": float(favoured(case.options, common) == [case.right]),
    }


def tables(meeting: Meeting, ballots: Sequence[Ballot]) -> Tables:
    """A row for each round and for the final vote: its votes, and the private facts voiced before it."""
    case, voiced = meeting.case, _first_voiced(meeting)
    private = [fact for fact in case.facts if fact.holder]
    polls: list[Sequence[Remarks | Ballot]] = [*(list(said.values()) for said in meeting.discussion), ballots]
    return {
        "rounds": [
            {
                "rounds_heard": heard,
                "right_after": support(case.right, moves),
                "private_voiced": average(fact in voiced and voiced[fact] <= heard for fact in private),
            }
            for heard, moves in enumerate(polls)
            if meeting.discussion
        ]
    }


def _first_voiced(meeting: Meeting) -> dict[Fact, int]:
    """The round, from 1, in which a seat that holds each fact first stated it."""
    domain, first = DOMAINS[meeting.case.domain], dict[Fact, int]()
    for round_, said in enumerate(meeting.discussion, 1):
        for seat, move in said.items():
            stated = claims(move.message, domain)
            for fact in meeting.case.facts:
                if fact.holder in (None, seat) and fact.claim in stated:
                    first.setdefault(fact, round_)
    return first
