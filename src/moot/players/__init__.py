"""Who can sit in a seat. Players keep no state, so any of them can take any seat at any step."""

from moot.players.base import Decision, LiveTurn, Player, PlayerFailure, PlayerSpec
from moot.players.kinds import build, specify

__all__ = ["Decision", "LiveTurn", "Player", "PlayerFailure", "PlayerSpec", "build", "specify"]
