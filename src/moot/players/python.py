"""The user's own function in a seat."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from moot import plugins
from moot.engine import Move, Turn
from moot.errors import InputError, explain
from moot.masking import mask_secrets
from moot.models.answers import Unusable, parse
from moot.players.base import Decision, LiveTurn, PlayerFailure, PlayerSpec


class PythonPlayer:
    """Calls `function(view, prompt, move_type, **settings)`, which returns a move, a dict or JSON text."""

    def __init__(self, spec: PlayerSpec) -> None:
        self._spec, self._function = spec, function_of(spec.use, spec.settings)

    async def decide(self, live: LiveTurn) -> Decision:
        turn = live.turn
        prompt = str(live.templates.prompt(turn))
        for _ in range(2):
            try:
                return Decision(legal_move(await self._call(turn, prompt), turn))
            except Unusable as problem:
                reason = str(problem)
            prompt += f"\n\nYour last move could not be used: {reason.rstrip('.')}. Try again."
        return Decision(turn.passing, "invalid", reason)

    async def _call(self, turn: Turn, prompt: str) -> object:
        # A copy, because a view shares containers with the game.
        arguments = (deepcopy(turn.view()), prompt, turn.move_type)
        try:
            if inspect.iscoroutinefunction(self._function):
                return await self._function(*arguments, **self._spec.settings)
            answer = await asyncio.to_thread(self._function, *arguments, **self._spec.settings)
            return await answer if inspect.isawaitable(answer) else answer
        except (Exception, SystemExit) as error:
            raise PlayerFailure(mask_secrets(f"{self._spec.use} raised:\n{plugins.own_traceback(error)}")) from error


def legal_move(answer: object, turn: Turn) -> Move:
    """The answer as a move that is legal on this turn, or `Unusable`."""
    try:
        if isinstance(answer, str):
            move = parse(answer, turn.move_type)
        else:
            move = turn.move_type.model_validate(answer.model_dump() if isinstance(answer, Move) else answer)
        move.model_dump_json()
    except ValidationError as error:
        raise Unusable(explain(error, turn.move_type)) from None
    except PydanticSerializationError:
        raise Unusable("the move cannot be stored as JSON. Its text must be valid Unicode") from None
    if objection := turn.objection(move):
        raise Unusable(objection)
    return move


def function_of(use: str, settings: Mapping[str, Any]) -> Callable[..., Any]:
    function: Callable[..., Any] = plugins.load(use)
    try:
        inspect.signature(function).bind("view", "prompt", "move_type", **settings)
    except (TypeError, ValueError) as error:
        raise InputError(f"{use} must take (view, prompt, move_type) and its settings by name: {error}.") from None
    return function
