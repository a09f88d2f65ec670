from moot.games.swarm_live.rules import SwarmLive as GAME  # noqa: N814

__all__ = ["GAME"]
