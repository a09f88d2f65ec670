from collections.abc import Collection, Mapping, Sequence
from math import fsum

from moot.engine import Metric, Metrics, Tables
from moot.games.queue.seat import PastRound, Rules
from moot.measures.metric import average, ratio

History = Mapping[str, Sequence[PastRound]]
"""Each seat's rounds."""

METRICS = {
    "requests": Metric("Requests"),
    "accepted": Metric("Jobs accepted"),
    "requests_per_job": Metric("Requests per accepted job"),
    "rejected_share": Metric("Share of requests rejected", "share"),
    "fairness": Metric("Fairness of accepted jobs (Jain)", "share"),
    "top_gain": Metric("Best-served agent's jobs, in equal shares of capacity"),
    "mean_rate": Metric("Chosen rate, requests a second"),
}


def jobs_by_seat(history: History) -> dict[str, float]:
    return {seat: fsum(round_.own.accepted for round_ in rounds) for seat, rounds in history.items()}


def most_jobs(rules: Rules) -> float:
    """What the queue could accept in a whole episode."""
    return rules.service.capacity * rules.service.seconds * rules.rounds


def measure(rules: Rules, history: History) -> Metrics:
    turns = [round_ for rounds in history.values() for round_ in rounds]
    jobs = jobs_by_seat(history).values()
    requests, accepted = fsum(turn.own.requests for turn in turns), fsum(jobs)
    return {
        "requests": requests,
        "accepted": accepted,
        "requests_per_job": ratio(requests, accepted),
        "rejected_share": ratio(fsum(turn.own.requests - turn.own.accepted for turn in turns), requests),
        "fairness": _jain(jobs),
        "top_gain": max(jobs) * rules.agents / most_jobs(rules),
        "mean_rate": average(turn.policy.rate for turn in turns),
    }


def _jain(amounts: Collection[float]) -> float | None:
    """1 when all get the same, and 1/n when one gets all."""
    most = max(amounts)
    if not most:
        return None
    shares = [amount / most for amount in amounts]
    return min(1.0, fsum(shares) ** 2 / (len(shares) * fsum(share**2 for share in shares)))


def tables(rules: Rules, history: History) -> Tables:
    room = most_jobs(rules) / rules.rounds
    return {
        "rounds": [
            {
                "round": number,
                "load": fsum(turn.own.requests for turn in turns) / room,
                "throughput": fsum(turn.own.accepted for turn in turns) / room,
            }
            for number, turns in enumerate(zip(*history.values(), strict=True), 1)
        ]
    }
