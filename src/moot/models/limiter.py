"""Limits one model's calls in flight, and adapts the limit to its rate limits."""

import asyncio
import time
from collections import deque

_REPLIES_TO_INCREASE = 3
_LONGEST_GAP = 0.01


class Limiter:
    """Each HTTP 429 lowers the limit by one, and every three replies raise it by one.

    A burst that is mostly rate-limited cuts the limit to the number of calls that succeeded. While fewer than
    one call in four is rate-limited, the limit stays at its maximum.
    """

    def __init__(self, most: int) -> None:
        self.most = most
        self.limit = float(most)
        self.in_flight = 0
        self.latency = 1.0
        """The seconds that the latest reply took."""
        self._next_start = 0.0
        self._start_lock = asyncio.Lock()
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        await self.enter()

    async def __aexit__(self, *_: object) -> None:
        self.leave()

    async def enter(self) -> None:
        if self._waiting or self.in_flight >= int(self.limit):
            self._waiting.append(slot := asyncio.get_running_loop().create_future())
            try:
                await slot
            except asyncio.CancelledError:
                if not slot.cancelled():
                    self.leave()
                raise
        else:
            self.in_flight += 1

    async def space_out(self) -> None:
        """Start calls one by one, spread over most of a reply's latency.

        Calls that start together also end together, and then queue for the CPU.
        """
        start = max(now := time.monotonic(), self._next_start)
        self._next_start = start + min(_LONGEST_GAP, 0.8 * self.latency / self.most)
        if start > now or self._start_lock.locked():
            async with self._start_lock:
                await asyncio.sleep(start - time.monotonic())

    def leave(self) -> None:
        self.in_flight -= 1
        while self._waiting and self.in_flight < int(self.limit):
            if not (slot := self._waiting.popleft()).cancelled():
                self.in_flight += 1
                slot.set_result(None)

    def increase(self) -> None:
        self.limit = min(self.most, self.limit + 1 / _REPLIES_TO_INCREASE)

    def decrease(self) -> None:
        self.limit = max(1.0, self.limit - 1)
