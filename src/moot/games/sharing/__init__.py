from moot.games.sharing.rules import Sharing as GAME  # noqa: N814

__all__ = ["GAME"]
