"""Who can sit in a seat. Players keep no state, so any of them can take any seat at any step."""

from moot.players.base import Decision, Moment, Player, PlayerFailure, PlayerSpec
from moot.players.kinds import build, specify

__all__ = ["Decision", "Moment", "Player", "PlayerFailure", "PlayerSpec", "build", "specify"]
