"""Ordered messages between the driver and one worker, through two of the Dask scheduler's queues."""

import asyncio
import pickle
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Literal, Self

Message = tuple[Any, ...]
"""What the other end is to do, by name, and with what."""

_SECONDS_BETWEEN_HEARTBEATS = 10
_SECONDS_OF_SILENCE = 300


class Link:
    """Sending never waits. Whatever piles up during one trip to the scheduler goes together in the next."""

    def __init__(self, inbox: Any, outbox: Any) -> None:
        self._inbox, self._outbox = inbox, outbox
        self._unsent: list[Message | None] = []
        self._wake = asyncio.Event()

    @classmethod
    async def open(cls, client: Any, name: str, side: Literal["driver", "worker"]) -> Self:
        from distributed import Queue

        other = "worker" if side == "driver" else "driver"
        return cls(await Queue(f"{name}-to-{side}", client), await Queue(f"{name}-to-{other}", client))

    def send(self, *message: Any) -> None:
        self._unsent.append(message)
        self._wake.set()

    def end(self) -> None:
        self._unsent.append(None)
        self._wake.set()

    async def end_for_peer(self) -> None:
        """Mark the end of the messages of a peer that died. All that it sent before is still read."""
        await self._inbox.put(pickle.dumps([None]))

    async def transmit(self) -> None:
        """Runs until `end` is called."""
        batch: list[Message | None] = []
        while None not in batch:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_BETWEEN_HEARTBEATS):
                    await self._wake.wait()
            self._wake.clear()
            batch, self._unsent = self._unsent, []
            await self._outbox.put(pickle.dumps(batch))

    async def messages(self) -> AsyncIterator[Message]:
        """Until the peer ends the link or times out. As all through Dask, the two ends trust each other."""
        with suppress(TimeoutError):
            while True:
                for message in pickle.loads(await self._inbox.get(timeout=_SECONDS_OF_SILENCE)):
                    if message is None:
                        return
                    yield message

    def close(self) -> None:
        self._inbox.close()
        self._outbox.close()
