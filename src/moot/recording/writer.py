"""Stores a run's exchanges as they end, without their keys, and in the room of what is new in each."""

import json
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress

from moot.masking import is_live, mask_whole_keys
from moot.recording.exchange import MISSHAPEN, Exchange
from moot.recording.protocols import protocol_for
from moot.recording.recording import about
from moot.store.recordings import Recordings, StoredExchange

_MOST_REMEMBERED = 64
_PROBES, _PROBE_BYTES = 12, 48


class ExchangeWriter:
    def __init__(self, store: Recordings | None, run: str, parents: Mapping[int, StoredExchange]) -> None:
        """With no store, it only masks."""
        self._store, self._run, self._parents = store, run, parents
        self._keys: set[str] = set()
        self._latest: OrderedDict[int, StoredExchange] = OrderedDict()
        """The last exchange of each conversation."""

    def add_keys(self, keys: set[str]) -> None:
        self._keys.update(filter(is_live, keys - self._keys))

    def masked(self, body: bytes) -> bytes:
        text = body.decode(errors="surrogateescape")
        return body if (safe := mask_whole_keys(text, self._keys)) is text else safe.encode(errors="surrogateescape")

    def write(self, exchange: Exchange) -> None:
        if self._store is None:
            return
        request, response = self.masked(exchange.request), self._masked_response(exchange)
        base = self._parents.get(exchange.original) if exchange.original is not None else None
        described = self.masked(about(exchange).encode()).decode()
        stored = self._store.add_exchange(self._run, described, request, response, base or self._continued_by(request))
        self._latest[stored.id] = stored
        if len(self._latest) > _MOST_REMEMBERED:
            self._latest.popitem(last=False)

    def _masked_response(self, exchange: Exchange) -> bytes:
        """A stream may spell a key over several events."""
        protocol = protocol_for(exchange.method, exchange.path)
        if protocol and exchange.source == "live" and not exchange.response.startswith(b"{"):
            with suppress(*MISSHAPEN):
                whole = json.dumps(protocol.decode(exchange.response)).encode()
                if (safe := self.masked(whole)) is not whole:
                    return protocol.encode(json.loads(safe), exchange.response)
        return self.masked(exchange.response)

    def _continued_by(self, request: bytes) -> StoredExchange | None:
        """The earlier exchange of which most recurs in the request. Agents take turns, so it need not be the last."""
        best, most = None, -1.0
        for earlier in reversed(self._latest.values()):
            if len(earlier.request) <= most:
                continue
            if (shared := _share_in(earlier.request, request) * len(earlier.request)) > most:
                best, most = earlier, shared
            if shared >= 0.9 * len(earlier.request) and shared >= len(request) / 2:
                break
        if best and most >= 0.9 * len(best.request):
            del self._latest[best.id]
        return best


def _share_in(earlier: bytes, request: bytes) -> float:
    """From a few probes, each sought near its old place, counted from the start or from the end."""
    found, grown = 0, len(request) - len(earlier)
    for start in range(0, len(earlier), len(earlier) // _PROBES + 1):
        probe = earlier[start : start + _PROBE_BYTES]
        found += any(request.find(probe, max(0, at - 256), max(0, at + 304)) >= 0 for at in (start, start + grown))
    return found / _PROBES
