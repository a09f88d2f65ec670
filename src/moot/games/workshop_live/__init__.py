from moot.games.workshop_live.rules import WorkshopLive as GAME  # noqa: N814

__all__ = ["GAME"]
