"""What a call costs: from the study's prices, or else from the `genai-prices` table, which is never fetched."""

from collections.abc import Callable, Iterable
from functools import cached_property

from pydantic_core import to_json

from moot.errors import InputError
from moot.models.calls import ChatMessage, ModelConfig, Reply, Request

_MILLION = 1_000_000
_TOKENS_OF_FRAMING = 64
_TOKENS_OF_TOOL_INSTRUCTIONS = 1000
"""Allowed for the text that a provider adds to a prompt with tools."""
_CACHE_WRITE_PREMIUM = 1.25
_BATCH_SHARE = 0.5
"""Of the usual price, at both OpenAI and Anthropic."""


class Price:
    def __init__(self, model: str, config: ModelConfig, *, batch: bool = False) -> None:
        self._model, self._share = model, _BATCH_SHARE if batch else 1
        self._dollars = _own(model, config) or _listed(model, config)

    @property
    def known(self) -> bool:
        return self._dollars is not None

    def require(self) -> None:
        if not self.known:
            raise InputError(
                f"The price of {self._model} is unknown, so no budget can be kept. "
                f'Give input_price and output_price under [models."{self._model}"].'
            )

    @cached_property
    def free(self) -> bool:
        return self.of(_MILLION, _MILLION) == 0

    def of(self, input_tokens: int, output_tokens: int, cached: int = 0, written: int = 0) -> float | None:
        """Dollars, or None where the price is unknown. Cached and written tokens are among the input."""
        # Some servers count cached tokens beside the input, and not within it.
        read = input_tokens if cached + written <= input_tokens else input_tokens + cached + written
        return self._share * self._dollars(read, output_tokens, cached, written) if self._dollars else None

    def of_reply(self, reply: Reply) -> float | None:
        if reply.input_tokens is None or reply.output_tokens is None:
            return 0.0 if self.free else None
        return self.of(reply.input_tokens, reply.output_tokens, reply.cached_tokens, reply.cache_write_tokens)

    def worst(self, request: Request) -> float | None:
        """The most that an attempt can cost. No tokeniser makes more than a token of a byte."""
        texts = [message.content for message in request.sent]
        texts += [to_json(call).decode() for message in request.conversation for call in message.tool_calls]
        texts += [to_json(tool).decode() for tool in request.tools]
        tokens = sum(len(text.encode()) + _TOKENS_OF_FRAMING for text in texts)
        if request.tools:
            tokens += _TOKENS_OF_TOOL_INSTRUCTIONS
        if request.answer_type:
            # Providers may bill the schema a second time, for structured output.
            tokens += _bytes(request.sent) - _bytes(request.conversation)
        return self.uncached(tokens, request.max_tokens)

    def uncached(self, input_tokens: int, output_tokens: int) -> float | None:
        """Dollars if nothing is found in the cache."""
        return self.of(input_tokens, output_tokens, written=input_tokens if self._writing_costs_more else 0)

    @cached_property
    def _writing_costs_more(self) -> bool:
        return (self.of(1000, 0, written=1000) or 0) > (self.of(1000, 0) or 0)


def _bytes(messages: Iterable[ChatMessage]) -> int:
    return sum(len(message.content.encode()) for message in messages)


_Dollars = Callable[[int, int, int, int], float]


def _own(model: str, config: ModelConfig) -> _Dollars | None:
    given, made = config.input_price, config.output_price
    if given is None and made is None:
        return (lambda *tokens: 0.0) if model.startswith("local:") else None
    if given is None or made is None:
        raise InputError(f"{model}: give both input_price and output_price, or neither.")
    reread = given if config.cached_input_price is None else config.cached_input_price
    write = _CACHE_WRITE_PREMIUM * given if config.cache_write_price is None else config.cache_write_price

    def dollars(read: int, out: int, cached: int, written: int) -> float:
        return ((read - cached - written) * given + cached * reread + written * write + out * made) / _MILLION

    return dollars


def _listed(model: str, config: ModelConfig) -> _Dollars | None:
    from genai_prices import Usage, calc_price

    provider, _, name = model.partition(":")
    try:
        where = (
            {"provider_api_url": config.base_url}
            if config.base_url
            else {"provider_id": provider.removesuffix("-chat").removesuffix("-responses")}
        )
        prices = calc_price(Usage(input_tokens=1), name, **where).model_price  # type: ignore[call-overload]
    except LookupError:
        return None

    def dollars(read: int, out: int, cached: int, written: int) -> float:
        usage = Usage(input_tokens=read, output_tokens=out, cache_read_tokens=cached, cache_write_tokens=written)
        return float(prices.calc_price(usage)["total_price"])

    return dollars
