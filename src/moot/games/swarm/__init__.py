from moot.games.swarm.rules import Swarm as GAME  # noqa: N814

__all__ = ["GAME"]
