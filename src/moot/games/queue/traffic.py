"""Runs polling policies against the queue, second by second.

Requests are flows: each second takes a few sums for each policy, however many requests it holds, and counts are
expected values. Nothing is sent anywhere.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import NamedTuple


class Polling(NamedTuple):
    rate: float
    backoff: float
    jitter: float


class Counts(NamedTuple):
    requests: float
    accepted: float


@dataclass(frozen=True, slots=True)
class Service:
    """The queue, as its users are told of it."""

    capacity: float
    collapse: float
    burst: float
    longest_wait: float
    seconds: int
    quota: float | None
    """The requests a second that the gateway lets through from one seat."""

    def acceptance(self, load: float) -> float:
        """The share of requests accepted while they arrive at this many a second."""
        return 1.0 if load <= self.capacity else float((self.capacity / load) ** (1 + self.collapse))


def run_round(service: Service, policies: Sequence[Polling]) -> list[Counts]:
    """What each policy sends and has accepted in one round."""
    counts = _run_round(service, tuple(sorted(Counter(policies).items())))
    return [counts[policy] for policy in policies]


# Seats with one policy fare alike, and the ledger asks about the same few mixes hundreds of times.
@lru_cache(maxsize=1024)
def _run_round(service: Service, crowd: tuple[tuple[Polling, int], ...]) -> Mapping[Polling, Counts]:
    pollers = [_Poller(policy, seats) for policy, seats in crowd]
    quota, burst = inf if service.quota is None else service.quota, service.burst
    for _ in range(service.seconds):
        spread = bunched = 0.0
        for poller in pollers:
            flow = poller.seats * min(poller.pace, quota)
            spread += flow * poller.policy.jitter
            bunched += flow * (1 - poller.policy.jitter)
        in_burst, after_burst = service.acceptance(spread + bunched / burst), service.acceptance(spread)
        for poller in pollers:
            late = poller.policy.jitter * (1 - burst)
            accepted = min(poller.pace, quota) * (in_burst + late * (after_burst - in_burst))
            poller.live_second(accepted, service.longest_wait)
    return {poller.policy: Counts(poller.requests, poller.accepted) for poller in pollers}


@dataclass(slots=True)
class _Poller:
    """The seats that follow one policy. The counts are those of each."""

    policy: Polling
    seats: int
    wait: float = 1
    """The time between requests, as a multiple of what the rate alone would give."""
    requests: float = 0
    accepted: float = 0

    @property
    def pace(self) -> float:
        return self.policy.rate / self.wait

    def live_second(self, accepted: float, longest_wait: float) -> None:
        """A rejection stretches the wait, and an acceptance resets it, each in proportion to its share."""
        if sent := self.pace:
            self.requests += sent
            self.accepted += accepted
            stretched = min(self.wait * self.policy.backoff, longest_wait)
            self.wait = 1 + (1 - accepted / sent) * (stretched - 1)
