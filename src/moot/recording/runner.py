"""Runs a program behind the proxy, to record it or to play it against its recording."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from typing import Self

from pydantic import BaseModel

from moot.errors import MootError
from moot.masking import masked
from moot.models import Models, ProviderFailure
from moot.recording import proxy
from moot.recording.exchange import Exchange
from moot.recording.folders import in_a_copy
from moot.recording.launch import Stream, check_was_found, launch
from moot.recording.matching import Signature
from moot.recording.meter import Meter, Prices
from moot.recording.playback import Change, Divergence, Playback
from moot.recording.program import Ending, Program
from moot.recording.protocols import protocol_for
from moot.recording.recording import Recording, parsed
from moot.recording.upstreams import NO_CALL, chosen_upstreams, with_providers
from moot.recording.writer import ExchangeWriter
from moot.store.recordings import RecordingRow, Recordings

_LEAST_TIMEOUT, _TIMES_AS_LONG = 120, 5


class CallFailed(ProviderFailure):
    """A play failed after one of its live calls did."""


class PlayNotes(BaseModel):
    """What is stored of a play beside its ending."""

    applied: bool = True
    """A play whose change was never applied does not count."""
    live_calls: int = 0
    divergences: list[Divergence] = []


@dataclass(frozen=True)
class Play:
    id: str
    ending: Ending
    notes: PlayNotes

    @classmethod
    def of(cls, row: RecordingRow) -> Self:
        return cls(row.id, parsed(Ending, row.ending), parsed(PlayNotes, row.notes))


@dataclass
class _Handler:
    """Implements `proxy.Handler` for one run."""

    writer: ExchangeWriter
    meter: Meter | None
    playback: Playback | None = None
    exchanges: int = 0
    live_calls: int = 0
    unanswered: dict[bytes, Exchange] = field(default_factory=dict)
    """Live model calls that the provider failed, and that no retry made good."""

    async def begin(self, exchange: Exchange, keys: set[str]) -> None:
        self.writer.add_keys(keys)
        if self.playback:
            self.playback.answer(exchange, self.writer.masked(exchange.request))
        if self.meter and exchange.source == "live":
            await self.meter.reserve(exchange)

    async def hold(self, exchange: Exchange) -> None:
        if self.playback and exchange.original is not None:
            await self.playback.pace.wait(exchange.original)

    async def end(self, exchange: Exchange) -> None:
        try:
            self.writer.write(exchange)
        finally:
            if self.meter:
                await self.meter.settle(exchange)
        self.exchanges += 1
        if self.playback:
            self.playback.note_answered(exchange)
        if exchange.source == "live" and protocol_for(exchange.method, exchange.path):
            self.live_calls += exchange.succeeded
            self.unanswered.pop(exchange.request, None)
            if exchange.provider_failed:
                self.unanswered[exchange.request] = exchange


class Runner:
    """Use it with `async with`."""

    def __init__(self, store: Recordings, models: Models, *, capped: bool, timeout: float | None) -> None:
        self._store, self.models, self._capped, self._timeout = store, models, capped, timeout
        self.prices = Prices(dict(models.configs))

    async def __aenter__(self) -> Self:
        self._http = proxy.client()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    def check_prices(self, recording: Recording) -> None:
        """A budget that cannot be kept is refused before anything runs."""
        for call in recording.calls if self._capped else ():
            self.prices.require(call)

    async def record(self, program: Program, *, in_place: bool, stdout: Stream) -> Recording:
        self._store.add(row := RecordingRow(secrets.token_hex(6), None, None, _stored(program)))
        # Without a budget, the user's own run is none of Moot's spending.
        handler = _Handler(ExchangeWriter(self._store, row.id, {}), self._meter(row.id) if self._capped else None)
        try:
            with ExitStack() as stack:
                placed = program if in_place else self._placed(stack, program)
                ending = await self._run(placed, handler, replay=False, stdout=stdout, timeout=self._timeout)
        finally:
            if not handler.exchanges:
                self._store.discard(row.id)
        if not handler.exchanges:
            raise MootError(f"{NO_CALL} ({str(ending).capitalize()}.)")
        self._store.finish(row.id, ending.model_dump_json(), "{}")
        check_was_found(program, ending, "\nThe run is kept, as failed. `moot prove` takes another --check.")
        return Recording(self._store, self._store.find(row.id))

    async def replay(self, recording: Recording, program: Program) -> Play:
        """Nothing is stored, so a store that cannot be written replays too."""
        return await self._play(recording, program, Change(), "", ExchangeWriter(None, "", {}))

    async def play(self, recording: Recording, program: Program, change: Change, trial: str) -> Play:
        """`trial` names the play, so that an attempt that is cut short leaves its paid replies to the next."""
        attempts = (Recording(self._store, row, recording) for row in self._store.unfinished(recording.id, trial))
        paid = [each for attempt in attempts for each in attempt.requests if _was_paid(each.exchange)]
        self._store.add(row := RecordingRow(secrets.token_hex(6), recording.id, trial, _stored(program)))
        writer = ExchangeWriter(self._store, row.id, recording.stored)
        play = await self._play(recording, program, change, row.id, writer, paid)
        self._store.finish(row.id, play.ending.model_dump_json(), play.notes.model_dump_json())
        return play

    async def _play(
        self,
        recording: Recording,
        program: Program,
        change: Change,
        id_: str,
        writer: ExchangeWriter,
        paid: Sequence[Signature] = (),
    ) -> Play:
        timeout = self._timeout or _time_limit(recording.ending)
        with ExitStack() as stack:
            placed = self._placed(stack, program)
            playback = Playback(recording, change, placed.copied or "", paid)
            handler = _Handler(writer, self._meter(id_) if id_ else None, playback)
            ending = await self._run(placed, handler, replay=True, stdout=None, timeout=timeout)
        check_was_found(program, ending)
        # A call that is cut off as time runs out is no failure of the provider's.
        failed = [each for each in handler.unanswered.values() if each.whole or ending.exit_code is not None]
        if failed and not ending.passed:
            raise CallFailed(_provider_failure(failed[0], writer))
        playback.note_ended()
        live_calls = handler.live_calls + playback.paid_calls
        notes = PlayNotes(applied=playback.applied, live_calls=live_calls, divergences=playback.divergences)
        return Play(id_, ending, PlayNotes(**masked(notes.model_dump())))

    def _meter(self, id_: str) -> Meter:
        return Meter(self.models, self.prices, id_, capped=self._capped)

    def _placed(self, stack: ExitStack, program: Program) -> Program:
        if not program.snapshot:
            return program
        return stack.enter_context(in_a_copy(program, self._store.snapshot(program.snapshot)))

    async def _run(
        self, program: Program, handler: _Handler, *, replay: bool, stdout: Stream, timeout: float | None
    ) -> Ending:
        upstreams = with_providers(chosen_upstreams(program.upstreams))
        async with AsyncExitStack() as stack:
            server = await stack.enter_async_context(proxy.Proxy(self._http, upstreams, handler))
            run = asyncio.create_task(launch(program, server.variables, replay=replay, stdout=stdout, timeout=timeout))
            stack.push_async_callback(asyncio.wait, [run])
            stack.callback(run.cancel)
            await asyncio.wait([run, server.stopped], return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
        if server.stopped.done():
            raise server.stopped.result()
        ending = run.result()
        output = handler.writer.masked(ending.output.encode()).decode()
        return ending.model_copy(update={"folder": program.copied or "", "output": output})


def _time_limit(recorded: Ending | None) -> float:
    """A run that failed by its time limit would not fail by a longer one, or would loop on at the user's cost."""
    if recorded and recorded.exit_code is None:
        return recorded.seconds
    return max(_LEAST_TIMEOUT, _TIMES_AS_LONG * (recorded.seconds if recorded else 0))


def _stored(program: Program) -> str:
    return Program(**masked(program.model_dump())).model_dump_json()


def _was_paid(exchange: Exchange) -> bool:
    return exchange.source == "live" and exchange.succeeded


def _provider_failure(exchange: Exchange, writer: ExchangeWriter) -> str:
    said = writer.masked(exchange.response).decode(errors="replace")[:300]
    cause = f"HTTP {exchange.status}: {said}" if exchange.whole else "no answer"
    return f"A live call through {exchange.variable} failed ({cause}), so its play does not count."
