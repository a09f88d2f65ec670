"""The plays made from one recorded run. A play that the store already holds is not made again."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from moot.recording.playback import Change, Divergence
from moot.recording.program import Ending, Program
from moot.recording.recording import Recording, parsed
from moot.recording.runner import CallFailed, Play, Runner

_PAUSES = (0.5, 2)
"""Seconds before each new attempt at a play that the provider failed."""


class PlayKey(BaseModel):
    """What a play is stored under."""

    model_config = ConfigDict(frozen=True)

    change: Change
    repeat: int = 0
    series: int = 0
    """Rises when the user starts over."""
    conditions: tuple[str | None, ...] = ()
    """The check, the reset and the snapshot, which a command may override."""
    forked: bool = False
    """The user chose it by hand, so it is no fair sample for a test."""


@dataclass(frozen=True)
class Replay:
    """A run played against its recording. `as_recorded` is what `moot replay` exits by."""

    source: str
    episode: str
    recorded: Ending
    ending: Ending
    divergences: list[Divergence]
    strict: bool = False

    @property
    def same_ending(self) -> bool:
        return (self.ending.exit_code, self.ending.check_code) == (self.recorded.exit_code, self.recorded.check_code)

    @property
    def as_recorded(self) -> bool:
        forbidden = ("new", "missing", "changed") if self.strict else ("new", "missing")
        return self.same_ending and not any(each.kind in forbidden for each in self.divergences)

    def record(self) -> dict[str, Any]:
        about = {"source": self.source, "episode": self.episode, "as_recorded": self.as_recorded}
        endings = {"passed": self.ending.passed, "recorded_passed": self.recorded.passed, "output": self.ending.output}
        return about | endings | {"divergences": [each.model_dump() for each in self.divergences]}


class Experiment:
    def __init__(
        self, runner: Runner, recording: Recording, program: Program, *, at_once: int = 1, start_over: bool = False
    ) -> None:
        assert recording.ending, "only a finished run is played"
        self.recording, self.ending, self.program, self.at_once = recording, recording.ending, program, at_once
        self._runner, self._slots = runner, asyncio.Semaphore(at_once)
        rows = [(parsed(PlayKey, row.trial), row) for row in recording.store.made_from(recording.id)]
        self._series = max((key.series for key, _ in rows), default=0) + start_over
        finished = [(key, Play.of(row)) for key, row in rows if row.ending]
        self._stored = {key.model_dump_json(): play for key, play in finished if play.notes.applied}
        self.forks = [(key.change, play) for key, play in finished if key.forked]
        self.plays: list[tuple[Change, Play]] = []
        self.reused = 0
        self._repeats: Counter[str] = Counter()

    @property
    def live_calls(self) -> int:
        return sum(play.notes.live_calls for _, play in self.plays)

    async def replay(self, *, strict: bool = False) -> Replay:
        """It costs nothing and tests today's code, so it is always made anew, and is not kept."""
        play = await self._runner.replay(self.recording, self.program)
        return Replay(
            self.recording.source, self.recording.id, self.ending, play.ending, play.notes.divergences, strict
        )

    async def fork(self, change: Change, repeat: int) -> Play:
        return await self._play(self._key(change, repeat).model_copy(update={"forked": True}))

    async def play(self, changes: Iterable[Change]) -> list[Play]:
        """One more play of each. If one fails, those under way are finished first, since they are being paid for."""
        keys, failures = [], list[Exception]()
        for change in changes:
            keys.append(self._key(change, self._repeats[name := change.model_dump_json()]))
            self._repeats[name] += 1

        async def in_turn(key: PlayKey) -> Play | None:
            async with self._slots:
                try:
                    return None if failures else await self._play(key)
                except Exception as failure:
                    failures.append(failure)
                    return None

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(in_turn(key)) for key in keys]
        if failures:
            raise failures[0]
        return [play for task in tasks if (play := task.result())]

    def _key(self, change: Change, repeat: int) -> PlayKey:
        conditions = (self.program.check, self.program.reset, self.program.snapshot)
        return PlayKey(change=change, repeat=repeat, series=self._series, conditions=conditions)

    async def _play(self, key: PlayKey) -> Play:
        if play := self._stored.get(name := key.model_dump_json()):
            self.reused += 1
        else:
            play = await self._attempt(key.change, name)
        self.plays.append((key.change, play))
        return play

    async def _attempt(self, change: Change, name: str) -> Play:
        for pause in _PAUSES:
            with suppress(CallFailed):
                return await self._runner.play(self.recording, self.program, change, name)
            await asyncio.sleep(pause)
        return await self._runner.play(self.recording, self.program, change, name)
