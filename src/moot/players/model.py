"""A language model in a seat."""

from moot.engine import Move, ShellMove, Templates, Turn
from moot.models import Call, Models, Request, TypedAnswer, ask_typed
from moot.players.base import Decision, LiveTurn, PlayerSpec


class ModelPlayer:
    def __init__(self, spec: PlayerSpec, models: Models) -> None:
        self._spec, self._models = spec, models

    async def decide(self, live: LiveTurn) -> Decision:
        turn = live.turn
        request = request_for(self._spec, turn, live.templates)
        call = Call(live.episode, live.step, seat=turn.seat)
        answer: TypedAnswer[Move] = await ask_typed(self._models, self._spec.use, request, call, turn.objection)
        move = turn.passing if answer.value is None else answer.value
        if isinstance(move, ShellMove):
            tokens = sum((reply.input_tokens or 0) + (reply.output_tokens or 0) for reply in answer.replies)
            move = move.model_copy(update={"tokens": tokens})
        return Decision(move, answer.fault, answer.reason)


def request_for(spec: PlayerSpec, turn: Turn, templates: Templates) -> Request:
    """All that the model is sent for a turn."""
    prompt = templates.prompt(turn)
    rules = "\n\n".join(filter(None, (prompt.rules, spec.settings.get("persona", ""))))
    return Request.of(rules, prompt.history, prompt.now, turn.move_type, spec.model_settings)
