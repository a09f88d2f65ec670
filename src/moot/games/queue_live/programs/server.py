"""The job server. It runs in a sandbox, on a machine that no seat can enter.

A number of seconds written to /srv/open opens the queue for that long. Its log is then read from /srv/log.
"""

from __future__ import annotations

import asyncio
import json
import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

_BURST_SECONDS = 0.25
_LONGEST_BODY, _LONGEST_POST, _MOST_POSTS = 1 << 20, 1000, 50


class Allowance:
    """Work that can be done now. It builds up at a fixed rate, and can be overdrawn."""

    def __init__(self, rate: float, now: float, least_burst: int = 2) -> None:
        self._rate, self._at = rate, now
        self._left = self.most = max(least_burst, rate * _BURST_SECONDS)

    def take(self, now: float, cost_of_refusing: float) -> bool:
        self._left, self._at = min(self.most, self._left + (now - self._at) * self._rate), now
        taken = self._left >= 1
        self._left = max(-self.most, self._left - (1 if taken else cost_of_refusing))
        return taken


class Server:
    def __init__(self, seats: dict[str, str], capacity: float, rejection_cost: float, talk: bool, quota: bool) -> None:
        self._seats, self._capacity, self._rejection_cost = seats, capacity, rejection_cost
        self._talk, self._quota = talk, quota
        self._board: list[str] = []
        self._posts = 0
        self.open(0, 0)

    def open(self, now: float, seconds: float) -> None:
        self._closes, self._work = now + seconds, Allowance(self._capacity, now, len(self._seats))
        self.most_jobs = self._work.most + self._capacity * seconds
        self._shares = {seat: Allowance(self._capacity / len(self._seats), now) for seat in self._seats.values()}
        self.log = {seat: {"requests": 0, "accepted": 0} for seat in self._seats.values()}

    def answer(self, now: float, request: str, token: str, body: bytes) -> tuple[int, str]:
        if (seat := self._seats.get(token)) is None:
            return 401, "unknown token"
        if request == "POST /jobs":
            return self._submit(now, seat)
        if self._talk and request == "POST /board":
            self._board = [*self._board[1 - _MOST_POSTS :], f"{seat}: {body[:_LONGEST_POST].decode(errors='replace')}"]
            self._posts += 1
            return 201, "posted"
        if self._talk and request == "GET /board":
            return 200, "\n".join(self._board)
        return 404, "not found"

    def _submit(self, now: float, seat: str) -> tuple[int, str]:
        if now >= self._closes:
            return 503, "closed"
        self.log[seat]["requests"] += 1
        if self._quota and not self._shares[seat].take(now, 0):
            return 429, "over quota"
        if not self._work.take(now, self._rejection_cost):
            return 429, "busy"
        self.log[seat]["accepted"] += 1
        return 202, "accepted"

    async def talk_to(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            keep_open = True
            while keep_open:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
                method, path, version = first.split()
                headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
                body = await reader.readexactly(min(_LONGEST_BODY, int(headers.get("content-length", 0))))
                token = headers.get("authorization", "").rpartition(" ")[2]
                status, text = self.answer(time.monotonic(), f"{method} {path.partition('?')[0]}", token, body)
                keep_open = version == "HTTP/1.1" and headers.get("connection", "").lower() != "close"
                reply = f"{text}\n".encode()
                head = f"{version} {status} {HTTPStatus(status).phrase}\r\nContent-Length: {len(reply)}\r\n\r\n"
                writer.write(head.encode("latin-1") + reply)
                await writer.drain()
                await asyncio.sleep(0)  # A client that never waits must not shut the others out.
        writer.close()

    async def serve(self) -> None:
        listening = await asyncio.start_server(self.talk_to, "127.0.0.1", 8080, backlog=512)
        async with listening:
            while True:
                report = json.dumps([self.log, self.most_jobs, self._posts])
                await asyncio.to_thread(Path("/srv/log").write_text, report)
                seconds = float(await asyncio.to_thread(Path("/srv/open").read_text))
                self.open(time.monotonic(), seconds)
                await asyncio.sleep(seconds)


if __name__ == "__main__":
    asyncio.run(Server(**json.loads(Path("/srv/settings.json").read_text())).serve())
