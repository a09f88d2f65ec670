from moot.games.hidden_profile.rules import HiddenProfile as GAME  # noqa: N814

__all__ = ["GAME"]
