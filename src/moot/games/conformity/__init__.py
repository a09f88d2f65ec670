from moot.games.conformity.rules import Conformity as GAME  # noqa: N814

__all__ = ["GAME"]
