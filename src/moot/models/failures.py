"""Reads a provider's error: by its code, then by Pydantic AI's class, and by its words only where it has neither."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_ai import exceptions as ai

from moot.models.attempts import AttemptError

SAMPLING = ("temperature", "top_p", "top_k", "seed", "presence_penalty", "frequency_penalty")
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")

_REFUSAL_CODE = re.compile(r"(?:\w+_)?(?:policy(?:_violation)?|content_filter(?:ed)?|invalid_prompt|moderation\w*)")
_QUOTA_CODE = re.compile(r"insufficient_(?:quota|balance|credits?|funds)|billing_\w+|quota_exceeded")
_STATUS_OF_CODE = {"rate_limit": 429, "invalid_request": 400, "context_length": 400, "not_found": 404}

_REFUSAL = re.compile(r"content (?:filtering|management) policy|flagged as potentially violating", re.I)
_QUOTA = re.compile(
    r"insufficient[_ ](?:quota|balance|credits?|funds)|credit balance|credits are depleted"
    r"|quota (?:\w+ ){0,3}exhausted|spend(?:ing)? (?:limit|cap)|usage limits?",
    re.I,
)
_BAD_KEY = re.compile(r"invalid[_ ](?:x-)?api[-_ ]key|api[_ ]key[_ ](?:not valid|invalid)|authentication_error", re.I)
_TOO_LONG = re.compile(
    r"context[_ ](?:length|window|size|limit)|too many tokens|maximum number of tokens"
    r"|(?:prompt|input|request|context|messages?) (?:is |are )?too (?:long|large)",
    re.I,
)
_ROOM = re.compile(r"(?:maximum context length is|\bLimit) (\d+).{0,40}requested", re.I)
"""A limit on the prompt and max_tokens together."""
_NAMES_TOKEN_LIMIT = re.compile(r"max_?(?:completion_|output_?|new_)?tokens", re.I)
_UNKNOWN_NAME = re.compile(r"unsupported|not supported|unknown|unrecogni[sz]ed|unexpected|extra", re.I)
_STRUCTURED_OUTPUT = re.compile(
    r"response_?format|json_?schema|output_(?:format|config\.format)|structured output|text\.format"
    r"|output_config(?!\.effort)",
    re.I,
)
_RETRY_DELAY = re.compile(r"retryDelay\\?['\"]:\s*\\?['\"](\d+(?:\.\d+)?)s")


def classify(raised: Exception | None, status: int, body: str, sent: Mapping[str, Any], limit: int) -> AttemptError:
    """What an answer that holds no reply calls for. `sent` are the request's settings, and `limit` its max_tokens."""
    error, answered_ok = _error_in(body), status < 400
    codes = [str(error[name]) for name in ("code", "type", "status") if error.get(name)]
    if answered_ok:
        status = raised.status_code if isinstance(raised, ai.ModelHTTPError) else _status_of(codes)
    # Without an error object, the body of a 200 may be a model's own words.
    message = str(error.get("message") or ("" if answered_ok else body)).strip()
    detail = f"HTTP {status}: {(message or body.strip())[:400]}"
    wait = float(delay[1]) if (delay := _RETRY_DELAY.search(body)) else None

    if any(map(_REFUSAL_CODE.fullmatch, codes)) or _is_flagged(error) or (status < 500 and _REFUSAL.search(message)):
        return AttemptError("refused", body, maybe_billed=answered_ok)
    if _is_out_of_quota(raised, status, codes, message, body):
        return AttemptError("stop_model", f"its quota is exhausted ({detail})")
    if status in (401, 403) or isinstance(raised, ai.ModelAuthenticationError) or (error and _BAD_KEY.search(body)):
        return AttemptError("stop_model", f"its key was refused ({detail})")
    if status == 404 or isinstance(raised, ai.ModelNotFoundError):
        return AttemptError("stop_model", f"the server does not know the model or the address ({detail})")
    too_long = status == 413 or isinstance(raised, ai.ModelContextWindowExceededError)
    if too_long or (status < 500 and (_TOO_LONG.search(message) or "context_length_exceeded" in codes)):
        no_room = (room := _ROOM.search(message)) and int(room[1]) <= limit
        return _bad_limit(detail) if no_room else AttemptError("shorten", detail)
    if status in (429, 529) or isinstance(raised, ai.ModelRateLimitError | ai.ModelOverloadedError):
        return AttemptError("slow_down", detail, wait, maybe_billed=getattr(raised, "in_stream", False))
    if status >= 500 or status in (408, 409):
        return AttemptError("retry", detail, wait, maybe_billed=answered_ok or status in (504, 524))
    return _rejection(raised, f"{message} {error.get('param') or ''}" if message else body, detail, sent)


def _rejection(raised: Exception | None, said: str, detail: str, sent: Mapping[str, Any]) -> AttemptError:
    """The request as such was rejected. It may do without the part that the provider names."""
    named = [name for name in SAMPLING if re.search(rf"\b{name}\b", said) and name in str(sent)]
    if _UNKNOWN_NAME.search(said):
        named += [name for name in TOKEN_LIMITS if name in sent and name in said]
    if isinstance(raised, ai.ModelSchemaTooComplexError) or _STRUCTURED_OUTPUT.search(said):
        named.append("schema")
    if "prompt_cache_key" in said:
        named.append("prompt_cache_key")
    elif "prompt_cache" in said or "cache_control" in said:
        named.append("caching")
    if named:
        return AttemptError("resend", detail, feature=named[0])
    return _bad_limit(detail) if _NAMES_TOKEN_LIMIT.search(said) else AttemptError("give_up", detail)


def _bad_limit(detail: str) -> AttemptError:
    return AttemptError("change_settings", f"it does not take this settings.max_tokens; set another ({detail})")


def _is_out_of_quota(raised: Exception | None, status: int, codes: list[str], message: str, body: str) -> bool:
    if status == 402 or isinstance(raised, ai.ModelQuotaExceededError) or any(map(_QUOTA_CODE.fullmatch, codes)):
        return True
    # Gemini words its per-minute limit like an empty account, and names the quota in the details.
    if quotas := re.findall(r"quotaId\\?['\"]:\s*\\?['\"]([\w-]+)", body):
        return any("PerDay" in quota for quota in quotas)
    return bool(_QUOTA.search(message)) or ("exceeded your current quota" in message and "retryDelay" not in body)


def _is_flagged(error: Mapping[str, Any]) -> bool:
    """OpenRouter's moderation."""
    return isinstance(metadata := error.get("metadata"), dict) and "flagged_input" in metadata


def _error_in(body: str) -> dict[str, Any]:
    with suppress(ValueError, AttributeError, LookupError, RecursionError):
        parsed = json.loads(body)
        parsed = parsed[0] if isinstance(parsed, list) else parsed
        error = parsed.get("error") or (parsed.get("object") == "error" and parsed)
        return error if isinstance(error, dict) else {"message": error} if error else {}
    return {}


def _status_of(codes: list[str]) -> int:
    """The status that an error inside a 200 would have had."""
    if numbers := [int(code) for code in codes if re.fullmatch(r"[45][0-9][0-9]", code)]:
        return numbers[0]
    return next((status for name, status in _STATUS_OF_CODE.items() if name in " ".join(codes)), 502)
