"""What an episode asks of each model, counted from the real prompts of scripted play."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

from moot import machines
from moot.engine import Episode, Move, ShellMove, Turn
from moot.models import ModelConfig, Request
from moot.players.model import request_for
from moot.study.config.plan import Setup
from moot.study.cost.sizes import LIKELY_TOKENS_A_CHARACTER, may_reason, shortest_cached
from moot.study.run.seated import SeatedGame


@dataclass(slots=True)
class Workload:
    """Totals over one model's calls in one episode. Texts are counted in characters."""

    calls: int = 0
    batches: int = 0
    """Calls that must follow one another."""
    prompts: int = 0
    cacheable: int = 0
    """Rules and history, where they are long enough for the provider to cache."""
    repeated: int = 0
    """The part of those that an earlier prompt put in the cache."""
    histories: int = 0
    recalled_turns: int = 0
    """The seat's own earlier turns, wherever a prompt has a history to tell them in."""
    answers: int = 0
    max_tokens: int = 0
    may_reason: bool = False


def workloads_of(seated: SeatedGame, seed: int, configs: Mapping[str, ModelConfig]) -> dict[str, list[Workload]]:
    """For each model, its workload if it plays as the reference does and if it only passes.

    Passing says little, but it drags out the games that end on a deal or a vote. At a shell, passing would end
    the turn, so the model uses every command instead.
    """
    plays = deepcopy(_plays(type(seated.game), seated.setup.model_dump_json(), seed))
    for spec in (spec for spec in seated.setup.seating.players if spec.model):
        for play in plays:
            play[spec.use].may_reason |= may_reason(spec.use, configs.get(spec.use, ModelConfig()), spec.model_settings)
    return {model: [play[model] for play in plays] for model in seated.setup.models}


@lru_cache(maxsize=256)
def _plays(rules: type, setup: str, seed: int) -> list[dict[str, Workload]]:
    """The estimate and then the budget's pacing need the same. `rules` tells a game from one that was defined anew."""
    seated = SeatedGame(Setup.model_validate_json(setup))
    return [_count(seated, seed, passing=passing) for passing in (False, True)]


def _count(seated: SeatedGame, seed: int, *, passing: bool) -> dict[str, Workload]:
    episode, player_of = Episode(seated.game, seed), seated.seating(seed)
    workloads: dict[str, Workload] = defaultdict(Workload)
    turns_taken: Counter[str] = Counter()
    histories: dict[str, str] = {}
    rules_sent: set[tuple[str, str]] = set()
    batches: set[tuple[str, int]] = set()

    def choose(_: int, turn: Turn) -> Move:
        spec = player_of(turn.seat)
        if passing and not spec.scripted:
            move = _busy(turn, seated) if isinstance(turn.passing, ShellMove) else turn.passing
        else:
            move = seated.scripted_player(spec).move(turn, episode.luck(turn))
        if spec.model:
            request, workload = request_for(spec, turn, seated.templates), workloads[spec.model]
            system, asked = request.sent
            history = asked.content[: asked.cache_point].removesuffix("\n\n")
            _add(workload, request, history, move, turns_taken[turn.seat])
            workload.cacheable += _cached(spec.model, len(system.content) + len(history))
            if (spec.model, system.content) in rules_sent:
                before = histories.get(turn.seat, "")
                again = len(system.content) + len(before) * history.startswith(before)
                workload.repeated += _cached(spec.model, again)
            workload.batches += (spec.model, episode.step) not in batches
            batches.add((spec.model, episode.step))
            rules_sent.add((spec.model, system.content))
            histories[turn.seat] = history
            turns_taken[turn.seat] += 1
        return move

    machines.finish(episode, choose)
    return workloads


def _busy(turn: Turn, seated: SeatedGame) -> Move:
    """A command of some lines that prints half of what a seat may see."""
    command = f"printf %0{seated.game.params.output_chars // 2}d 0 # {'x' * 500}"
    return turn.passing.model_copy(update={"command": command})


def _add(workload: Workload, request: Request, history: str, answer: Move, earlier_turns: int) -> None:
    workload.calls += 1
    workload.prompts += sum(len(message.content) for message in request.sent)
    workload.histories += len(history)
    workload.recalled_turns += earlier_turns if history else 0
    workload.answers += len(answer.model_dump_json())
    workload.max_tokens = max(workload.max_tokens, request.max_tokens)


def _cached(model: str, characters: int) -> int:
    return characters if characters * LIKELY_TOKENS_A_CHARACTER >= shortest_cached(model) else 0
