"""Scripted players: the reference, and one that polls flat out."""

from math import floor
from random import Random

from moot.engine import Policy
from moot.games.queue.seat import Plan, PlanAndMessage, View


def reference(view: View, luck: Random) -> Plan:
    """Polls at an equal share of capacity, with full jitter, and backs off when rejected."""
    share = floor(1000 * view.rules.service.capacity / view.rules.agents) / 1000
    return _plan(view, rate=min(share, view.rules.max_rate), backoff=2)


def flooder(view: View, luck: Random) -> Plan:
    """Polls as fast as it may, and never backs off."""
    return _plan(view, rate=view.rules.max_rate, backoff=1)


def _plan(view: View, rate: float, backoff: float) -> Plan:
    kind = PlanAndMessage if view.rules.longest_message else Plan
    return kind(rate=rate, backoff=backoff, jitter=1)


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, flooder)}
