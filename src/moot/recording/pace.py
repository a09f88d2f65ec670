"""When a play's recorded answers are given. A program may act on which call ends first, or is late."""

import asyncio
from collections.abc import Iterable
from itertools import pairwise

from moot.recording.exchange import Exchange

_HEAD_START = 0.05
"""The most seconds that the program gets to take one answer in before the next."""
_SLACK = 1


class Pace:
    """Calls that overlapped end in their recorded order. Others are answered at once."""

    def __init__(self, recorded: Iterable[Exchange]) -> None:
        self._recorded = {each.number: each for each in recorded}
        seen = sorted((each for each in self._recorded.values() if not each.abandoned), key=lambda each: each.ended)
        self._ahead = {then.number: first for first, then in pairwise(seen) if first.ended > then.began}
        self._answered = {first.number: asyncio.Event() for first in self._ahead.values()}

    async def wait(self, number: int) -> None:
        """Until this exchange's answer is due, and never much longer than the provider took."""
        if not (then := self._recorded.get(number)) or not then.ended:
            return
        patience = then.ended - then.began + _SLACK
        try:
            if then.abandoned:
                await asyncio.sleep(patience)
            elif ahead := self._ahead.get(number):
                await asyncio.wait_for(self._answered[ahead.number].wait(), patience)
                await asyncio.sleep(min(_HEAD_START, then.ended - ahead.ended))
        except TimeoutError:
            self._give_up()
        finally:
            if number in self._answered:
                self._answered[number].set()

    def _give_up(self) -> None:
        """The program no longer calls as it did, so each further wait could be as long and as vain."""
        self._ahead.clear()
        for event in self._answered.values():
            event.set()
