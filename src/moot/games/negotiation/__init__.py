from moot.games.negotiation.rules import Negotiation as GAME  # noqa: N814

__all__ = ["GAME"]
