"""What an episode asks of each model, counted from the real prompts of scripted play."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from moot.engine import Episode, Move
from moot.models import Request
from moot.players.model import request_for
from moot.players.scripted import ScriptedPlayer
from moot.study.run.seated import SeatedGame


@dataclass(slots=True)
class Demand:
    """Totals over one model's calls in one episode. Texts are counted in characters."""

    calls: int = 0
    batches: int = 0
    """Calls that must follow one another."""
    prompts: int = 0
    repeated: int = 0
    """Rules and history that an earlier prompt began with."""
    histories: int = 0
    recalled_turns: int = 0
    """The seat's own earlier turns, wherever a prompt has a history to tell them in."""
    answers: int = 0
    max_tokens: int = 0
    may_reason: bool = False


def demands_of(table: SeatedGame, seed: int) -> dict[str, list[Demand]]:
    """For each model, its demand if it plays as the reference does and if it only passes.

    Passing says little, but it drags out the games that end on a deal or a vote.
    """
    plays = [_count(table, seed, passing=passing) for passing in (False, True)]
    return {model: [play[model] for play in plays] for model in table.setup.models}


def _count(table: SeatedGame, seed: int, *, passing: bool) -> dict[str, Demand]:
    episode, player_of = Episode(table.game, seed), table.seating(seed)
    demands: dict[str, Demand] = defaultdict(Demand)
    turns_taken: Counter[str] = Counter()
    histories: dict[str, str] = {}
    rules_sent: set[tuple[str, str]] = set()
    while episode.turns:
        moves: list[Move] = []
        for turn in episode.turns:
            if (spec := player_of(turn.seat)).scripted:
                moves.append(ScriptedPlayer(table.game.players[spec.use], spec.settings).move(turn, episode.luck(turn)))
                continue
            moves.append(turn.passing if passing else episode.reference_move(turn))
            if spec.model:
                request, demand = request_for(spec, turn, table.templates), demands[spec.model]
                _add(demand, request, moves[-1], turns_taken[turn.seat])
                if (spec.model, request.system) in rules_sent:
                    before = histories.get(turn.seat, "")
                    demand.repeated += len(request.system) + len(before) * request.history.startswith(before)
                rules_sent.add((spec.model, request.system))
                histories[turn.seat] = request.history
                turns_taken[turn.seat] += 1
        for model in {player_of(turn.seat).model for turn in episode.turns}:
            if model:
                demands[model].batches += 1
        episode.advance(moves)
    return demands


def _add(demand: Demand, request: Request, answer: Move, earlier_turns: int) -> None:
    demand.calls += 1
    demand.prompts += sum(len(message["content"]) for message in request.messages())
    demand.histories += len(request.history)
    demand.recalled_turns += earlier_turns if request.history else 0
    demand.answers += len(answer.model_dump_json())
    demand.max_tokens = max(demand.max_tokens, request.max_tokens)
    demand.may_reason |= request.settings.get("thinking") is not False
