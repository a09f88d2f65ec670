"""A game's own scripted players, with their parameters and random slips."""

import inspect
from collections.abc import Mapping
from functools import cache
from random import Random
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from moot.engine import Move, Policy, Turn
from moot.errors import InputError, explain
from moot.players.base import Decision, LiveTurn


class ScriptedPlayer:
    def __init__(self, policy: Policy, settings: Mapping[str, Any]) -> None:
        self._policy = policy
        self._parameters = dict(settings)
        self._slip = self._parameters.pop("slip", 0)
        self._parameters.pop("plant", None)

    def move(self, turn: Turn, luck: Random, *, planted: bool = False) -> Move:
        move = self._policy(turn.view(), luck, **self._parameters)
        return slipped(move, turn, luck) if planted or (self._slip and luck.random() < self._slip) else move

    async def decide(self, live: LiveTurn) -> Decision:
        return Decision(self.move(live.turn, live.luck))


def slipped(move: Move, turn: Turn, luck: Random) -> Move:
    """The move with one of its parts left undone: taken from the pass instead."""
    parts = move.parts_unlike(turn.passing)
    return move.with_parts([luck.choice(parts)], of=turn.passing) if parts else move


def checked_settings(policy: Policy, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that differ from the player's defaults."""
    shape = _settings_type(policy)
    try:
        return shape(**settings).model_dump(exclude_defaults=True)
    except ValidationError as error:
        raise InputError(explain(error, shape, "settings")) from None


@cache
def _settings_type(policy: Policy) -> type[BaseModel]:
    hints = get_type_hints(policy, include_extras=True) if inspect.isfunction(policy) else {}
    own: dict[str, Any] = {
        name: (hints.get(name, Any), parameter.default)
        for name, parameter in inspect.signature(policy).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }
    slip = (float, Field(default=0, ge=0, le=1))
    return create_model("Settings", __config__=ConfigDict(extra="forbid"), slip=slip, plant=(bool, False), **own)
