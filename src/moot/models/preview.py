"""What would go on the wire for a model's settings. The library builds a request, and nothing sends it."""

import asyncio
import json
import re
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_args

from pydantic_ai.direct import model_request
from pydantic_ai.models import Model
from pydantic_ai.settings import ThinkingEffort
from yarl import URL

from moot.errors import InputError
from moot.models.calls import DEFAULT_MAX_TOKENS, ChatMessage, ModelConfig, Request
from moot.models.connection import connect, features_lacking
from moot.models.translation import arguments_for
from moot.models.transport import Exchange, Transport

_CONVERSATION = (ChatMessage("system", "Rules."), ChatMessage("user", "Question."))
_TOKEN_LIMIT = re.compile(r'"max_?(?:completion_|output_?)?tokens": (\d+)', re.I)
_REASONING_OFF = re.compile(
    r'effort": "none"|"thinking": {"type": "disabled"|"thinking_?budget": 0\b|"(?:enable_thinking|enabled)": false',
    re.I,
)
_REASONING_ON = re.compile(r'"(?:thinking|reasoning)(?:_?config|_effort)?":', re.I)


@dataclass(frozen=True)
class Preview:
    request: str
    """The body and the headers, in one spelling."""
    reasons: bool | None
    """Whether the model would reason. None where that is not known."""


def preview(model: str, config: ModelConfig, settings: Mapping[str, Any]) -> Preview | None:
    """None for a model whose requests cannot be seen. Settings that the library rejects are an `InputError`."""
    if model.startswith("local:"):
        return None
    return _preview(model, config, json.dumps(settings, sort_keys=True, default=str))


def objection(model: str, config: ModelConfig, settings: Mapping[str, Any]) -> str | None:
    """Why these settings would not reach the model as they are written."""
    if isinstance(thinking := settings.get("thinking"), str) and thinking not in get_args(ThinkingEffort):
        return f"settings.thinking must be true, false or one of {', '.join(get_args(ThinkingEffort))}."
    try:
        if (whole := preview(model, config, settings)) is None:
            return None
        unsent = [name for name in settings if not _has_effect(name, model, config, settings, whole)]
    except InputError as error:
        return str(error)
    if unsent:
        names, hint = " and ".join(f"settings.{name}" for name in unsent), _hint(model, config, settings, unsent)
        return f"{names} would not be sent to {model}. Leave {'them' if unsent[1:] else 'it'} out{hint}."
    limit = _TOKEN_LIMIT.search(whole.request)
    if limit and int(limit[1]) > settings.get("max_tokens", DEFAULT_MAX_TOKENS):
        return f"{model} would be allowed {limit[1]} tokens with these settings. Set settings.max_tokens that high."
    return None


def _has_effect(name: str, model: str, config: ModelConfig, settings: Mapping[str, Any], whole: Preview) -> bool:
    """Whether the setting changes the request, or asks for what happens anyway."""
    value = settings[name]
    if name == "thinking" and value is whole.reasons:
        return True
    if name == "max_tokens" or (name != "thinking" and (value is False or value in (None, [], {}))):
        return True
    try:
        return preview(model, config, {key: each for key, each in settings.items() if key != name}) != whole
    except InputError:
        return True


def _hint(model: str, config: ModelConfig, settings: Mapping[str, Any], unsent: list[str]) -> str:
    quiet = {**settings, "thinking": False}
    try:
        whole = preview(model, config, quiet)
        if whole and "thinking" not in unsent and all(_has_effect(n, model, config, quiet, whole) for n in unsent):
            return ", or set settings.thinking = false"
    except InputError:
        pass
    return ", or use settings.extra_body if the server does take it"


class _Unsent(BaseException):
    """Carries a request out through the SDK, which would retry or wrap an `Exception`."""


class _Intercepting(Transport):
    async def send(self, method: str, url: URL, headers: Mapping[str, str], body: bytes) -> Exchange:
        raise _Unsent(headers, body)


@lru_cache(maxsize=64)
def _model(name: str, config: ModelConfig) -> Model | None:
    try:
        return connect(name, config, _Intercepting(config.timeout), keyless=True)
    except InputError:
        return None


@lru_cache(maxsize=4096)
def _preview(name: str, config: ModelConfig, settings: str) -> Preview | None:
    if (model := _model(name, config)) is None:
        return None

    async def intercept() -> Preview | None:
        request = Request(_CONVERSATION, settings=json.loads(settings))
        try:
            await model_request(model, **arguments_for(model, request, features_lacking(model)), instrument=False)
        except _Unsent as unsent:
            headers, body = unsent.args
            text = json.dumps([json.loads(body), headers.get("anthropic-beta")], sort_keys=True)
            return Preview(text, _reasons(model, text))
        except Exception as error:
            raise InputError(f"{name} cannot take these settings: {str(error).rstrip('.')}.") from None
        return None

    # On a loop of its own, since the caller may or may not have one.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, intercept()).result()


def _reasons(model: Model, request: str) -> bool | None:
    if model.profile.get("thinking_always_enabled"):
        return True
    if _REASONING_OFF.search(request):
        return False
    if model.profile.get("thinking_enabled_by_default") or _REASONING_ON.search(request):
        return True
    # Only of Anthropic's models is it known that they do not reason unasked. Any name may stand on another server.
    return False if model.system == "anthropic" else None
