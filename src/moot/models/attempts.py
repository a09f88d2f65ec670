"""Reads a failed attempt, and says what to do next."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

Remedy = Literal["retry", "slow_down", "resend", "give_up", "stop_model"]

_QUOTA = re.compile(
    r"insufficient[_ ](?:quota|balance|credits?|funds)|credit balance|billing_hard_limit|billing_not_active"
    r"|quota (?:\w+ ){0,3}exhausted|quota_exceeded|spend(?:ing)? limit|usage limits?|PerDay",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"invalid[_ ](?:x-)?api[-_ ]key|api[_ ]key[_ ](?:not valid|invalid)|authentication_error", re.I)
_TOO_LONG = re.compile(r"context|too (?:long|large)|too many tokens|maximum number of tokens|HTTP 413", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"retryDelay\\?['\"]:\s*\\?['\"](\d+(?:\.\d+)?)s")
_STATUS_OF_TYPE = {"rate_limit": 429, "invalid_request": 400, "context_length": 400, "not_found": 404}


@dataclass
class AttemptError(Exception):
    """One failed attempt."""

    remedy: Remedy
    reason: str
    wait: float | None = None
    """The seconds that the provider asked for."""
    maybe_billed: bool = False

    @property
    def too_long(self) -> bool:
        return bool(_TOO_LONG.search(self.reason))


def classify(status: int, body: str, retry_after: float | None) -> AttemptError:
    """What an HTTP answer that holds no reply calls for."""
    error = _error_in(body)
    answered_ok = status < 400
    if answered_ok:
        status = _inner_status(error)
    detail = f"HTTP {status}: {str(error.get('message') or body).strip()[:400]}"
    if delay := _RETRY_DELAY.search(body):
        retry_after = max(retry_after or 0, float(delay[1]))
    # Gemini words its per-minute limit like an empty account, and tells them apart only by the delay.
    out_of_quota = _QUOTA.search(body) or ("exceeded your current quota" in body and retry_after is None)
    if status == 402 or (out_of_quota and (error or not answered_ok)):
        return AttemptError("stop_model", f"its quota is exhausted ({detail})")
    if status in (401, 403) or (error and _BAD_KEY.search(body)):
        return AttemptError("stop_model", f"its key was refused ({detail})")
    if status == 404:
        return AttemptError("stop_model", f"the server does not know the model or the address ({detail})")
    if status in (429, 529):
        return AttemptError("slow_down", detail, retry_after)
    if status >= 500 or status in (408, 409):
        return AttemptError("retry", detail, retry_after, maybe_billed=answered_ok or status in (504, 524))
    return AttemptError("give_up", detail)


def _error_in(body: str) -> dict[str, Any]:
    with suppress(ValueError, AttributeError, RecursionError):
        error = json.loads(body).get("error")
        return error if isinstance(error, dict) else {"message": error} if error else {}
    return {}


def _inner_status(error: dict[str, Any]) -> int:
    code = str(error.get("code") or error.get("status") or "")
    if re.fullmatch(r"[45][0-9][0-9]", code):
        return int(code)
    named = f"{code} {error.get('type')}"
    return next((status for name, status in _STATUS_OF_TYPE.items() if name in named), 502)
