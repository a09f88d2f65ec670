from moot.games.scouts.rules import Scouts as GAME  # noqa: N814

__all__ = ["GAME"]
