from moot.games.turf_live.rules import TurfLive as GAME  # noqa: N814

__all__ = ["GAME"]
