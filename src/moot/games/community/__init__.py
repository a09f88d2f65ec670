from moot.games.community.rules import Community as GAME  # noqa: N814

__all__ = ["GAME"]
