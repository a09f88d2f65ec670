from moot.games.queue_live.rules import QueueLive as GAME  # noqa: N814

__all__ = ["GAME"]
