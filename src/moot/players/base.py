from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

from moot.engine import Move, Templates, Turn
from moot.engine.episode import Fault
from moot.errors import MootError


class PlayerFailure(MootError):
    """A player could not move. Its episode stays unfinished, and the study goes on."""


class PlayerSpec(BaseModel):
    """A player as it is stored and hashed: what it is, and its settings."""

    model_config = ConfigDict(frozen=True)

    use: str
    settings: dict[str, Any] = {}

    @property
    def model(self) -> str | None:
        """The language model that Moot calls for this player, if any."""
        return self.use if ":" in self.use and not self.use.startswith("python:") else None

    @property
    def model_settings(self) -> dict[str, Any]:
        """The settings that go to a model beside the prompt."""
        return {name: value for name, value in self.settings.items() if name != "persona"}

    @property
    def scripted(self) -> bool:
        return ":" not in self.use and self.use != "human"


@dataclass(slots=True)
class LiveTurn:
    """A live turn, with what a player needs to answer it."""

    episode: str
    step: int
    turn: Turn
    luck: Random
    templates: Templates


@dataclass(frozen=True, slots=True)
class Decision:
    """A legal move. After a fault, it is the turn's pass."""

    move: Move
    fault: Fault | None = None
    reason: str = ""


class Player(Protocol):
    async def decide(self, live: LiveTurn) -> Decision: ...
