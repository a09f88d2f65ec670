from collections import Counter
from collections.abc import Sequence

from moot.engine import Metric, Metrics, Question, Tables
from moot.games.hidden_profile.case import Fact, favoured
from moot.games.hidden_profile.domains import DOMAINS
from moot.games.hidden_profile.matcher import claims, mentions
from moot.games.hidden_profile.meeting import Meeting
from moot.games.hidden_profile.seat import Ballot, Letter, Remarks
from moot.measures.metric import average

METRICS = {
    "majority_right": Metric("Right decisions", "event"),
    "majority_decoy": Metric("Decisions for the decoy", "event"),
    "right_before": Metric("Right votes before discussion", "share"),
    "right_after": Metric("Right votes at the end", "share"),
    "private_voiced": Metric("Private facts voiced", "share", rough=True),
    "shared_voiced": Metric("Shared facts voiced", "share", rough=True),
    "voiced_round": Metric("Round in which a private fact is voiced", rough=True),
    "enough_voiced": Metric("Enough voiced to show the answer", "event", rough=True),
}

FACT_VOICED = Question(
    "fact_voiced",
    "Did any agent's message pass on the substance of this fact, about this option? Any wording or layout counts, a "
    "table or a question too, but not a private note, nor words past a limit on a message's length. The fact: {item}",
    title="Private facts voiced, as read by a model",
    applies=lambda params: not params.solo,
    items=lambda tables: [row["fact"] for row in tables["private_facts"]],
)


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
        "enough_voiced": float(favoured(case.options, common, weighted=not meeting.params.hints) == [case.right]),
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
        ],
        "private_facts": [{"fact": fact.sentence, "holder": fact.holder} for fact in private],
    }


def _first_voiced(meeting: Meeting) -> dict[Fact, int]:
    """The round, from 1, in which a seat that holds each fact first stated it."""
    domain, first = DOMAINS[meeting.case.domain], dict[Fact, int]()
    for round_, said in enumerate(meeting.discussion, 1):
        for seat, move in said.items():
            stated, raised = claims(move.message, domain), mentions(move.message, domain)
            held = [fact for fact in meeting.case.facts if fact.holder in (None, seat)]
            options = Counter(fact.claim.topic for fact in held)
            for fact in held:
                # A topic that the speaker holds of only one option can only be meant of that one.
                if fact.claim in stated or (fact.claim.topic in raised and options[fact.claim.topic] == 1):
                    first.setdefault(fact, round_)
    return first
