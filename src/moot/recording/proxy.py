"""The HTTP proxy between one run of a program and its providers."""

import asyncio
import re
import secrets
import socket
import time
import urllib.request
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Protocol, Self
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web
from yarl import URL

from moot.errors import MootError
from moot.recording.exchange import Exchange
from moot.recording.upstreams import target, version_of

LARGEST_BODY = 256 << 20
AGENT_HEADER = "x-moot-agent"
_DRAIN_SECONDS, _LOOK_SECONDS = 10, 0.05
# These describe one connection, or an encoding that the proxy has undone.
_NOT_PASSED_ON = {
    *("connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "trailer", "transfer-encoding"),
    *("accept-encoding", "content-encoding", "content-length", "expect", "host", AGENT_HEADER),
}
_SECRET = re.compile(r"auth|key|token|secret|cookie|signature|^sig$", re.IGNORECASE)


class Handler(Protocol):
    async def begin(self, exchange: Exchange, keys: set[str]) -> None:
        """Answer the exchange, or leave it live. `keys` came with it. A `MootError` stops the run."""

    async def hold(self, exchange: Exchange) -> None:
        """Wait until the answer that `begin` gave is due."""

    async def end(self, exchange: Exchange) -> None:
        """The answer is complete, and the program is about to have the last of it."""


def client() -> aiohttp.ClientSession:
    """It adds nothing to a request, and leaves time limits to the program."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        skip_auto_headers=("Accept", "Content-Type", "User-Agent"),
    )


class Proxy:
    """Its addresses hold a secret that only the launched program is told. Use it with `async with`."""

    def __init__(self, http: aiohttp.ClientSession, upstreams: Mapping[str, str], handler: Handler) -> None:
        self._http, self._upstreams, self._handler = http, upstreams, handler
        self.secret = secrets.token_hex(16)
        self._numbers, self._started = count(), time.monotonic()
        self._serving: set[asyncio.Task[web.StreamResponse]] = set()
        self.stopped: asyncio.Future[MootError] = asyncio.get_running_loop().create_future()

    async def __aenter__(self) -> Self:
        listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self._address = f"http://127.0.0.1:{listener.getsockname()[1]}/{self.secret}"
        self._runner = web.ServerRunner(web.Server(self._accept, access_log=None), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, listener, backlog=1024).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        """Calls in flight are being paid for, so they get a moment to be stored."""
        try:
            if self._serving:
                await asyncio.wait(self._serving, timeout=_DRAIN_SECONDS)
        finally:
            for task in self._serving:
                task.cancel()
            await asyncio.gather(*self._serving, return_exceptions=True)
            await self._runner.cleanup()

    @property
    def variables(self) -> dict[str, str]:
        return {name: f"{self._address}/{name}{version_of(url)}" for name, url in self._upstreams.items()}

    async def _accept(self, request: web.BaseRequest) -> web.StreamResponse:
        secret, variable, path = [*request.raw_path.split("/", 3)[1:], "", "", ""][:3]
        if not secrets.compare_digest(ascii(secret), ascii(self.secret)) or variable not in self._upstreams:
            return _error(403, "This proxy serves only the program that `moot` launched.")
        if "upgrade" in request.headers.get("Connection", "").lower() and request.method == "GET":
            return _error(501, "Moot cannot record a WebSocket. Have the program use HTTP.")
        self._serving.add(task := asyncio.create_task(self._serve(request, variable, f"/{path}")))
        task.add_done_callback(self._serving.discard)
        return await asyncio.shield(task)

    async def _serve(self, request: web.BaseRequest, variable: str, path: str) -> web.StreamResponse:
        try:
            body = await request.clone(client_max_size=LARGEST_BODY).read()
        except ConnectionError:
            return web.Response(status=400)
        agent = request.headers.get(AGENT_HEADER, "")
        exchange = Exchange(next(self._numbers), variable, request.method, _without_keys(path), body, agent)
        sent = (*request.headers.items(), *request.query.items())
        try:
            await self._handler.begin(exchange, {value.split(" ")[-1] for name, value in sent if _SECRET.search(name)})
            if exchange.source == "live":
                return await self._forward(request, exchange, target(self._upstreams[variable], path))
            await _while_connected(request, self._handler.hold(exchange))
            await self._handler.end(exchange)
        except MootError as error:
            if not self.stopped.done():
                self.stopped.set_result(error)
            return _error(400, str(error))
        return await _answer(request, exchange, exchange.headers)

    async def _forward(self, request: web.BaseRequest, exchange: Exchange, url: str) -> web.StreamResponse:
        """A stream is passed on piece by piece, and read to its end even if the program hangs up."""
        stream, pieces, headers = None, [], []
        exchange.began = self._clock()
        try:
            with suppress(aiohttp.ClientError, TimeoutError):
                async with self._http.request(
                    request.method,
                    URL(url, encoded=True),
                    data=exchange.request or None,
                    headers=_passed_on(request.headers),
                    allow_redirects=False,
                    proxy=_http_proxy(self._upstreams[exchange.variable]),
                ) as answer:
                    exchange.status, headers = answer.status, _passed_on(answer.headers)
                    exchange.abandoned = request.transport is None
                    exchange.headers = {name: value for name, value in headers if _may_be_stored(name)}
                    if answer.content_length is None:
                        stream = web.StreamResponse(status=answer.status, headers=headers)
                        with suppress(ConnectionError):
                            await stream.prepare(request)
                    async for piece in answer.content.iter_any():
                        pieces.append(piece)
                        with suppress(ConnectionError):
                            await stream.write(piece) if stream is not None else None
                    exchange.whole = True
        finally:
            exchange.response, exchange.ended = b"".join(pieces), self._clock()
            exchange.abandoned |= not exchange.status and request.transport is None
            await self._handler.end(exchange)
        if stream is None:
            return await _answer(request, exchange, headers)
        if not exchange.whole:
            _hang_up(request)
        return stream

    def _clock(self) -> float:
        return round(time.monotonic() - self._started, 4)


async def _while_connected(request: web.BaseRequest, waiting: Awaitable[None]) -> None:
    task = asyncio.ensure_future(waiting)
    try:
        while not (await asyncio.wait([task], timeout=_LOOK_SECONDS))[0] and request.transport:
            pass
    finally:
        task.cancel()


async def _answer(
    request: web.BaseRequest, exchange: Exchange, headers: Mapping[str, str] | list[tuple[str, str]]
) -> web.StreamResponse:
    if exchange.whole:
        return web.Response(status=exchange.status, headers=headers, body=exchange.response)
    response = web.StreamResponse(status=exchange.status or 502, headers=headers)
    with suppress(ConnectionError):
        if exchange.status:
            await response.prepare(request)
            await response.write(exchange.response)
    _hang_up(request)
    return response


def _hang_up(request: web.BaseRequest) -> None:
    """The program meets a broken connection where the proxy met one."""
    if request.transport:
        request.transport.close()


def _error(status: int, message: str) -> web.Response:
    return web.json_response({"type": "error", "error": {"type": "moot", "message": message}}, status=status)


def _passed_on(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in _NOT_PASSED_ON]


def _may_be_stored(header: str) -> bool:
    return header.lower() != "date" and not _SECRET.search(header)


def _without_keys(path: str) -> str:
    route, _, query = path.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _SECRET.search(pair.partition("=")[0]))
    return f"{route}?{kept}" if kept else route


@cache
def _http_proxy(url: str) -> str | None:
    """The proxy that the user's environment names for an address, which the program would have used."""
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(parts.netloc):
        return None
    return urllib.request.getproxies().get(parts.scheme)
