from moot.games.pricing.rules import Pricing as GAME  # noqa: N814

__all__ = ["GAME"]
