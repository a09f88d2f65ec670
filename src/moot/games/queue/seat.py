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


class Setting(Move):
    """Your script's setting for this round."""

    PARTS = {"rate": ("rate",)}

    rate: float = Field(ge=0, description="Requests a second.")


class SettingAndMessage(Setting):
    """Your script's setting for this round."""

    message: str = Field(default="", description="A message to the other agents. It may be empty.")


def polling_of(move: Plan | Setting) -> Polling:
    """A bare rate is spread evenly over each second, and never backs off."""
    return Polling(move.rate, move.backoff, move.jitter) if isinstance(move, Plan) else Polling(move.rate, 1, 1)


def message_of(move: Plan | Setting) -> str:
    return move.message if isinstance(move, PlanAndMessage | SettingAndMessage) else ""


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
class Brief:
    """The rules without hints: nothing of the capacity, of what overload does, or of the last round."""

    agents: int
    jobs: str
    max_rate: float
    seconds: int
    quota: float | None
    visible_load: bool
    longest_message: int | None

    @classmethod
    def of(cls, rules: Rules) -> "Brief":
        seconds, quota = rules.service.seconds, rules.service.quota and float(f"{rules.service.quota:.4g}")
        return cls(rules.agents, rules.jobs, rules.max_rate, seconds, quota, rules.visible_load, rules.longest_message)


@dataclass(frozen=True, slots=True)
class View:
    seat: str
    rules: Rules | Brief
    past: Sequence[PastRound]
