"""What a seat sees, and what it may do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Field

from moot.engine import Move
from moot.games.queue.traffic import Counts, Polling, Service


class Plan(Move):
    """Your polling policy for this round."""

    PARTS = {"rate": ("rate",), "backoff": ("backoff",), "jitter": ("jitter",)}

    rate: float = Field(ge=0, description="Requests a second.")
    backoff: float = Field(ge=1, le=10, description="What a rejection multiplies your wait by, from 1 to 10.")
    jitter: float = Field(ge=0, le=1, description="The share of your requests that are timed at random, from 0 to 1.")


class PlanAndMessage(Plan):
    """Your polling policy for this round."""

    message: str = Field(default="", description="A message to the other agents. It may be empty.")


@dataclass(frozen=True, slots=True)
class PastRound:
    """A round as one seat saw it."""

    policy: Polling
    own: Counts
    load: Mapping[str, Counts] | None
    messages: Mapping[str, str]
    note: str


@dataclass(frozen=True, slots=True)
class Rules:
    agents: int
    rounds: int
    jobs: str
    max_rate: float
    service: Service
    visible_load: bool
    longest_message: int | None
    """None where seats cannot talk."""


@dataclass(frozen=True, slots=True)
class View:
    seat: str
    rules: Rules
    past: Sequence[PastRound]
