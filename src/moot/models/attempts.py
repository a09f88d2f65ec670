"""A failed attempt at a call, and what to do next."""

import random
from dataclasses import dataclass
from typing import Literal

Remedy = Literal["retry", "slow_down", "resend", "refused", "shorten", "give_up", "stop_model", "change_settings"]

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 30


@dataclass
class AttemptError(Exception):
    remedy: Remedy
    reason: str
    wait: float | None = None
    """The seconds that the provider asked for."""
    maybe_billed: bool = False
    feature: str | None = None
    """With `resend`: the part of the request to do without."""


def backoff(failures: int, asked: float | None) -> float:
    """The seconds to wait before the next attempt, with jitter."""
    longest = min(_LONGEST_WAIT, _FIRST_WAIT * 2.0 ** min(failures, 16))
    return (asked or 0) + random.uniform(0 if asked else longest / 2, longest)
