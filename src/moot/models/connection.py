"""Builds a Pydantic AI model from a name and a study's configuration, without sending anything."""

import inspect
import os
from typing import Any

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, ModelRequestParameters, infer_model, known_model_names
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers import Provider, infer_provider_class

from moot.errors import InputError, suggest
from moot.models.calls import ModelConfig
from moot.models.openai_post import post_directly
from moot.models.transport import Transport

# Given where a study names a server but no key, or the library would send that server the provider's key.
_NO_KEY = "no-key"
_MOST_SCHEMAS = 256
_OF_ONE_CALL = ("seed", "openai_prompt_cache_key")
"""Settings whose values the library only passes on."""


def connect(name: str, config: ModelConfig, transport: Transport, *, keyless: bool = False) -> Model:
    """A `keyless` model only shows requests, so it is refused unless all its traffic goes through the transport."""
    key = _NO_KEY if keyless else _key(name, config)
    http_client = httpx2.AsyncClient(transport=transport, timeout=config.timeout)

    def provider(provider_name: str) -> Provider[Any]:
        try:
            provider_class: Any = infer_provider_class(provider_name)
        except ValueError:
            known = {"openai-chat", "local", *(known.split(":")[0] for known in known_model_names())}
            hint = suggest(provider_name, sorted(known))
            raise InputError(f"{name}: unknown provider '{provider_name}'. {hint}") from None
        accepted = inspect.signature(provider_class).parameters
        if keyless and "http_client" not in accepted:
            raise InputError(f"{name}: this provider has a transport of its own.")
        given = {"api_key": key, "base_url": config.base_url}
        if refused := [option for option, value in given.items() if value and option not in accepted]:
            raise InputError(
                f"{name}: this provider takes no {refused[0]}. Use openai-chat:NAME for a compatible server."
            )
        options = {**given, "http_client": http_client}
        built: Provider[Any] = provider_class(**{k: v for k, v in options.items() if v and k in accepted})
        return built

    try:
        model = infer_model(name, provider)
    except UserError as error:
        # The rest of the library's message is advice on its own API.
        advice = str(error).split(" or pass it via")[0].split("\n")[0].rstrip(".")
        raise InputError(f"{name}: {advice}.") from error
    except ImportError as error:
        raise InputError(f"{name}: {error}") from error
    client: Any = getattr(model, "client", None)
    if hasattr(client, "max_retries"):
        client.max_retries = 0
    if model.system == "anthropic":
        from anthropic import DEFAULT_TIMEOUT

        # Only at its own timeout does the SDK have long replies streamed. The transport does not use it.
        client.timeout = DEFAULT_TIMEOUT
    post_directly(client, transport, chat=isinstance(model, OpenAIChatModel))
    _prepare_once(model)
    return model


def features_lacking(model: Model) -> set[str]:
    """What not to ask for. A compatible server may borrow an OpenAI model's name, and know nothing of it."""
    is_openai = model.system == "openai"
    borrowed = isinstance(model, OpenAIChatModel) and is_openai and "//api.openai.com/" not in model.base_url
    has = {"caching": model.profile.get("supports_cache"), "prompt_cache_key": is_openai}
    return {feature for feature, there in has.items() if borrowed or not there}


def _prepare_once(model: Model) -> None:
    """The library rewrites the schema and checks the settings on every call, which is a third of its work."""
    prepare = model.prepare_request
    known: dict[tuple[int, str], tuple[ModelRequestParameters, Any]] = {}

    def remembered(settings: Any, parameters: ModelRequestParameters) -> tuple[Any, ModelRequestParameters]:
        own = {name: settings[name] for name in _OF_ONE_CALL if name in (settings or ())}
        shared = {**(settings or {}), **dict.fromkeys(own)}
        key = id(parameters.output_object and parameters.output_object.json_schema), repr(shared)
        if key not in known or (known[key][0] is not parameters and known[key][0] != parameters):
            if len(known) > _MOST_SCHEMAS:
                known.clear()
            known[key] = parameters, prepare(settings, parameters)
        prepared, customised = known[key][1]
        return prepared and {name: own.get(name, value) for name, value in prepared.items()}, customised

    model.prepare_request = remembered  # type: ignore[method-assign, assignment]


def _key(name: str, config: ModelConfig) -> str | None:
    if config.api_key_env is None:
        return _NO_KEY if config.base_url else None
    if key := os.environ.get(config.api_key_env, "").strip():
        return key
    raise InputError(f"{name}: set the environment variable {config.api_key_env}, which api_key_env names.")
