from moot.games.turf.rules import Turf as GAME  # noqa: N814

__all__ = ["GAME"]
