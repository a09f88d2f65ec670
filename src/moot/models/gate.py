"""Limits one model's calls in flight, and adapts the limit to its rate limits."""

import asyncio
import time
from collections import deque


class Gate:
    """Additive increase, multiplicative decrease, between one call and the most allowed."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.limit = float(most)
        self.in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_cut = 0.0

    async def __aenter__(self) -> None:
        if self._waiting or self.in_flight >= int(self.limit):
            self._waiting.append(place := asyncio.get_running_loop().create_future())
            try:
                await place
            except asyncio.CancelledError:
                if not place.cancelled():
                    await self.__aexit__()
                raise
        else:
            self.in_flight += 1

    async def __aexit__(self, *_: object) -> None:
        self.in_flight -= 1
        while self._waiting and self.in_flight < int(self.limit):
            if not (place := self._waiting.popleft()).cancelled():
                self.in_flight += 1
                place.set_result(None)

    def widen(self) -> None:
        self.limit = min(self.most, self.limit + 1 / self.limit)

    def narrow(self, sent_at: float) -> None:
        """Cut the limit, once for all the calls that were sent at the old one."""
        if sent_at >= self._last_cut:
            self._last_cut = time.monotonic()
            self.limit = max(1.0, 0.7 * self.limit)
