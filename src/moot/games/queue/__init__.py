from moot.games.queue.rules import Queue as GAME  # noqa: N814

__all__ = ["GAME"]
