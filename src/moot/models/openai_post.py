"""Posts what Pydantic AI hands to OpenAI's SDK straight to the transport.

The SDK's layers for URLs, headers and types take a third of a call's CPU, and change nothing in these requests.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import httpx2
from openai import AsyncOpenAI, NotGiven, Omit
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from pydantic import ValidationError
from pydantic_core import from_json, to_json
from yarl import URL

from moot.models.transport import Transport

_Create = Callable[..., Awaitable[Any]]
_LEFT_OUT = (Omit, NotGiven)
_FINISH_REASONS = {"": "stop", "eos": "stop", "eos_token": "stop", "end_turn": "stop", "max_tokens": "length"}
"""What compatible servers say, which Pydantic AI would reject with the whole reply."""


def post_directly(client: Any, transport: Transport, *, chat: bool) -> None:
    """Only for the plain client with a fixed key. Others, such as Azure's, sign or route each request."""
    if type(client) is AsyncOpenAI and client.api_key and not client.default_query:
        resource: Any = client.chat.completions if chat else client.responses
        path, read = ("chat/completions", _completion) if chat else ("responses", _response)
        resource.create = _poster(client, transport, path, read, resource.create)


def _poster(client: AsyncOpenAI, transport: Transport, path: str, read: Callable[[Any], Any], sdk: _Create) -> _Create:
    url = URL(f"{client.base_url}{path}", encoded=True)
    given = {**client.auth_headers, **client.default_headers}
    fixed = {name: value for name, value in given.items() if isinstance(value, str)}

    async def create(**arguments: Any) -> Any:
        body = {name: value for name, value in arguments.items() if type(value) not in _LEFT_OUT}
        # The SDK renames fields of the Responses API's tools.
        if body.get("stream") or body.get("extra_query") or (path == "responses" and "tools" in body):
            return await sdk(**arguments)
        body.pop("timeout", None)
        headers, extra = fixed | (body.pop("extra_headers", None) or {}), body.pop("extra_body", None) or {}
        exchange = await transport.send("POST", url, headers, to_json(fields := body | extra))
        exchange.fields = fields
        if (exchange.status or 0) >= 300:
            raise client._make_status_error_from_response(exchange.response(httpx2.Request("POST", str(url))))
        try:
            return read(from_json(exchange.body))
        except ValueError:
            # Python's own parser also takes half of a surrogate pair.
            return read(exchange.response(httpx2.Request("POST", str(url))).json())

    return create


def _completion(data: Any) -> Any:
    for choice in data.get("choices") or ():
        if (reason := choice.get("finish_reason")) in _FINISH_REASONS and choice.get("message"):
            choice["finish_reason"] = _FINISH_REASONS[reason]
    with suppress(ValidationError):
        return ChatCompletion.model_validate(data)
    return ChatCompletion.construct(**data)


def _response(data: Any) -> Any:
    return Response.construct(**data)
