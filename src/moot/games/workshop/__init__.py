from moot.games.workshop.rules import Workshop as GAME  # noqa: N814

__all__ = ["GAME"]
