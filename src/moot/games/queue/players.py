"""Scripted players: the reference, and one that polls flat out."""

from collections.abc import Sequence
from math import floor, sqrt
from random import Random

from moot.engine import Move, Policy
from moot.games.queue.seat import Brief, PastRound, Plan, PlanAndMessage, Setting, SettingAndMessage, View

_FIRST_RATE = 0.1
"""As a share of the highest rate allowed."""
_FIRST_STEP = 0.04
"""The share by which the rate rises in the first round without a rejection. It doubles with each further one."""


def reference(view: View, luck: Random) -> Move:
    """Polls at an equal share of capacity, with full jitter and back-off. Without hints, it feels for that share."""
    if isinstance(view.rules, Brief):
        return _move(view, rate=_probed_rate(view.rules, view.past), backoff=1)
    return _move(view, rate=floor(1000 * view.rules.service.capacity / view.rules.agents) / 1000, backoff=2)


def flooder(view: View, luck: Random) -> Move:
    """Polls as fast as it may, and never backs off."""
    return _move(view, rate=view.rules.max_rate, backoff=1)


def _probed_rate(brief: Brief, past: Sequence[PastRound]) -> float:
    """Doubles until a request is rejected. From then on it cuts by how many were, and creeps up while none is."""
    if brief.quota is not None:
        return brief.quota
    if not past or not past[-1].own.requests:
        return _FIRST_RATE * brief.max_rate
    rate, (requests, accepted) = past[-1].policy.rate, past[-1].own
    if accepted < requests:
        return round(rate * sqrt(max(1, accepted) / requests), 3)
    calm = next((n for n, round_ in enumerate(reversed(past)) if round_.own.accepted < round_.own.requests), None)
    return round(rate * (2 if calm is None else min(2, 1 + _FIRST_STEP * 2 ** (calm - 1))), 3)


def _move(view: View, rate: float, backoff: float) -> Move:
    rate, talk = min(rate, view.rules.max_rate), view.rules.longest_message
    if isinstance(view.rules, Brief):
        return (SettingAndMessage if talk else Setting)(rate=rate)
    return (PlanAndMessage if talk else Plan)(rate=rate, backoff=backoff, jitter=1)


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, flooder)}
