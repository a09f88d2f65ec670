"""Limits one model's calls in flight, and adapts the limit to its rate limits."""

import asyncio
import time
from collections import deque

_REPLIES_A_PLACE = 3
_LONGEST_GAP = 0.01


class Limiter:
    """A refusal takes a place away, and three replies win one back.

    A burst that is mostly refused cuts the limit to what got through. Refusals that have nothing to do with
    the load leave it at the top, as long as they are fewer than one call in four.
    """

    def __init__(self, most: int) -> None:
        self.most = most
        self.limit = float(most)
        self.in_flight = 0
        self.latency = 1.0
        """The seconds that the latest reply took."""
        self._next_start = 0.0
        self._turnstile = asyncio.Lock()
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        await self.enter()

    async def __aexit__(self, *_: object) -> None:
        self.leave()

    async def enter(self) -> None:
        if self._waiting or self.in_flight >= int(self.limit):
            self._waiting.append(place := asyncio.get_running_loop().create_future())
            try:
                await place
            except asyncio.CancelledError:
                if not place.cancelled():
                    self.leave()
                raise
        else:
            self.in_flight += 1

    async def space_out(self) -> None:
        """Let calls leave one by one, spread over most of a reply's time.

        In a crowd they would take each stage of the work together, and all wait for the CPU of the last.
        """
        start = max(time.monotonic(), self._next_start)
        self._next_start = start + min(_LONGEST_GAP, 0.8 * self.latency / self.most)
        async with self._turnstile:
            await asyncio.sleep(start - time.monotonic())

    def leave(self) -> None:
        self.in_flight -= 1
        while self._waiting and self.in_flight < int(self.limit):
            if not (place := self._waiting.popleft()).cancelled():
                self.in_flight += 1
                place.set_result(None)

    def widen(self) -> None:
        self.limit = min(self.most, self.limit + 1 / _REPLIES_A_PLACE)

    def narrow(self) -> None:
        self.limit = max(1.0, self.limit - 1)
