"""HTTP for providers' SDKs, over aiohttp. It keeps each attempt's traffic, since every SDK reports it differently."""

import asyncio
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from yarl import URL

from moot.masking import mask_keys, mask_secrets

_SECONDS_TO_CONNECT = 30
# As Anthropic's SDK sets them: a router may drop a connection that is silent while the model thinks.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 60, "TCP_KEEPCNT": 5}
_LEFT_TO_AIOHTTP = ("accept-encoding", "content-encoding", "content-length", "transfer-encoding")


@dataclass(slots=True)
class Exchange:
    """One attempt's request and answer. `status` is None until an answer has arrived whole."""

    request_headers: Mapping[str, str] = field(default_factory=dict)
    request: bytes | None = None
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    connected: bool = True
    deadline: asyncio.Timeout | None = None
    fields: Mapping[str, Any] | None = None
    """The request's JSON, where it is at hand without parsing."""

    @property
    def keys(self) -> list[str]:
        return [value.split(" ")[-1] for name, value in self.request_headers.items() if _holds_key(name)]

    def without_keys(self, text: str) -> str:
        """Servers echo the key that they were sent, and it need not look like one."""
        return mask_secrets(mask_keys(text[:40_000], [key for key in self.keys if len(key) > 3]))[:20_000]

    def response(self, request: httpx2.Request) -> httpx2.Response:
        headers = [(name, value) for name, value in self.headers.items() if name.lower() not in _LEFT_TO_AIOHTTP]
        encoded = [(name.encode(errors="replace"), value.encode(errors="replace")) for name, value in headers]
        return httpx2.Response(self.status or 0, headers=encoded, content=self.body, request=request)


current_exchange: ContextVar[Exchange] = ContextVar("exchange")


class Transport(httpx2.AsyncBaseTransport):
    """Follows no redirect, which could carry a key elsewhere. The caller sets the time limit."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._session: aiohttp.ClientSession | None = None
        self._proxies: dict[tuple[str, str], str | None] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {name: value for name, value in request.headers.items() if name not in _LEFT_TO_AIOHTTP}
        url = URL(str(request.url), encoded=True)
        return (await self.send(request.method, url, headers, await request.aread())).response(request)

    async def send(self, method: str, url: URL, headers: Mapping[str, str], body: bytes) -> Exchange:
        exchange = current_exchange.get(None) or Exchange()
        exchange.request_headers, exchange.request, exchange.status = headers, body, None
        try:
            async with self._open().request(
                method, url, headers=headers, data=body or None, allow_redirects=False, proxy=self._proxy(url)
            ) as answer:
                streamed = answer.headers.get("Content-Type", "").startswith("text/event-stream")
                exchange.body = await (self._read_stream(answer, exchange) if streamed else answer.read())
                exchange.status, exchange.headers = answer.status, answer.headers
        except aiohttp.ClientError as error:
            exchange.connected = not isinstance(
                error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | aiohttp.ClientHttpProxyError
            )
            raise httpx2.TransportError(str(error) or type(error).__name__) from error
        return exchange

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()

    async def _read_stream(self, answer: aiohttp.ClientResponse, exchange: Exchange) -> bytes:
        """A long reply is streamed, and its time limit is on silence alone."""
        chunks = []
        async for chunk in answer.content.iter_any():
            chunks.append(chunk)
            if exchange.deadline and not exchange.deadline.expired():
                exchange.deadline.reschedule(asyncio.get_running_loop().time() + self.timeout)
        return b"".join(chunks)

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, keepalive_timeout=5, ssl=httpx2.create_ssl_context(), socket_factory=_kept_alive
                ),
                timeout=aiohttp.ClientTimeout(sock_connect=_SECONDS_TO_CONNECT),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._session

    def _proxy(self, url: URL) -> str | None:
        if (place := (url.scheme, url.authority)) not in self._proxies:
            named = {} if proxy_bypass(url.authority) else getproxies()
            proxy = named.get(url.scheme) or named.get("all")
            self._proxies[place] = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        return self._proxies[place]


def _kept_alive(address: Any) -> socket.socket:
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    for name, value in _KEEP_ALIVE.items():
        with suppress(AttributeError, OSError):  # Each system has only some.
            made.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return made


@cache
def _holds_key(header: str) -> bool:
    return bool(re.search("authorization|key|token", header, re.IGNORECASE))
