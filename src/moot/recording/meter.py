"""Holds a program's own live calls to the budget."""

from dataclasses import replace

from moot.errors import InputError
from moot.models import Call, ModelConfig, Models, Reply
from moot.models.calls import DEFAULT_MAX_TOKENS
from moot.models.prices import Price
from moot.recording.exchange import CallReader, Exchange, ModelCall
from moot.recording.matching import spelled_out
from moot.recording.protocols.base import Tokens

PURPOSE = "program"
_BYTES_A_TOKEN = 3


class Prices:
    """By the name that the program sends. The user may give a price under any provider's prefix."""

    def __init__(self, configs: dict[str, ModelConfig]) -> None:
        self._configs, self._known = configs, dict[str, Price]()

    def of(self, call: ModelCall) -> tuple[str, Price]:
        name = f"{call.protocol.provider}:{call.model}"
        if name not in self._known:
            given = (config for key, config in self._configs.items() if call.model in (key, key.partition(":")[2]))
            config = self._configs.get(name) or next(given, ModelConfig())
            self._known[name] = Price(name, config.model_copy(update={"base_url": None}))
        return name, self._known[name]

    def require(self, call: ModelCall) -> None:
        name, price = self.of(call)
        if not price.known:
            key = f'models."{name}"'
            raise InputError(
                f"The price of {name}, which the program calls, is unknown, so no budget can be kept. Give it in "
                f"dollars a million tokens: --set '{key}.input_price=1' --set '{key}.output_price=4'"
            )

    def cost(self, call: ModelCall) -> float | None:
        return self.of(call)[1].of(*tokens_of(call))


def tokens_of(call: ModelCall) -> Tokens:
    """A stream often comes with no count, and is then reckoned from its size."""
    counted = call.protocol.tokens(call.response) if call.response else None
    reply = call.protocol.message(call.response) if call.response else {}  # One that came too late is paid for too.
    said = spelled_out(reply) + reply.get("reasoning", "")
    return counted or Tokens(len(call.exchange.request) // _BYTES_A_TOKEN, len(said.encode()) // _BYTES_A_TOKEN)


class Meter:
    """Of one run. Routes that ask no model for a reply, such as embeddings, are not priced."""

    def __init__(self, models: Models, prices: Prices, run: str, *, capped: bool) -> None:
        self._journal, self._prices, self._run, self._capped = models.journal, prices, run, capped
        self._reader = CallReader()
        self._reserved: dict[int, tuple[ModelCall, int]] = {}

    async def reserve(self, exchange: Exchange) -> None:
        if call := self._reader.read(exchange):
            if self._capped:
                self._prices.require(call)
            name, price = self._prices.of(call)
            most = (call.protocol.max_tokens(call.body) or DEFAULT_MAX_TOKENS) * (call.body.get("n") or 1)
            worst = price.uncached(len(exchange.request), most)
            self._reserved[exchange.number] = call, await self._journal.reserve(name, worst)

    async def settle(self, exchange: Exchange) -> None:
        if exchange.number not in self._reserved:
            return
        call, reservation = self._reserved.pop(exchange.number)
        if not exchange.succeeded:
            await self._journal.release(reservation, maybe_billed=200 <= exchange.status < 300)
            return
        self._reader.read_reply(call)
        tokens = tokens_of(call)
        reply = Reply("", input_tokens=tokens.input, output_tokens=tokens.output, cached_tokens=tokens.cached)
        reply = replace(reply, cache_write_tokens=tokens.written, cost=self._prices.cost(call))
        await self._journal.record(
            reservation, Call(self._run, exchange.number, PURPOSE), self._prices.of(call)[0], [], reply
        )
