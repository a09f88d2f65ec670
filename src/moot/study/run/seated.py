"""Plays one episode of a set-up with its players, from wherever it was left."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from moot import games, plugins
from moot.engine import Episode, Game, Move, Recorded, Templates, Turn, play, reference_score
from moot.errors import InputError, explain
from moot.models import Models
from moot.players import Decision, LiveTurn, Player, PlayerSpec, build
from moot.players.scripted import ScriptedPlayer
from moot.store import EpisodeRow, Finished
from moot.study.config.plan import Setup

Save = Callable[[str, Sequence[Recorded]], Awaitable[None]]
"""Durably keeps some of an episode's steps."""

_REFERENCE = PlayerSpec(use="reference")


def game_of(setup: Setup, *, trust: bool = False) -> Game[Any]:
    """The game that can replay the set-up's episodes, or the reason why there is none."""
    if setup.game.startswith(plugins.PREFIX) and not trust:
        raise InputError(f"The store names the code {setup.game}. Pass --trust to import and run it.")
    rules = games.find(setup.game)
    if rules.version != setup.version:
        raise InputError(
            f"These episodes were played on version {setup.version} of {rules.name}, and this is version "
            f"{rules.version}. The same moves could end differently, so they cannot be replayed."
        )
    try:
        return rules(rules.Params(**setup.params))
    except ValidationError as error:
        raise InputError(f"The stored parameters do not fit {rules.name}: {explain(error)}") from None


class SeatedGame:
    """A game with its players seated. It runs what the set-up names: for a stored one, use `Archive.seated`."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.game = game_of(setup, trust=True)

    @cached_property
    def templates(self) -> Templates:
        return Templates(type(self.game), self.setup.prompts)

    @cached_property
    def usual_length(self) -> int:
        """The steps of an episode of references."""
        return max(1, play(self.game, seed=0).step)

    def seating(self, seed: int) -> Callable[[str], PlayerSpec]:
        """Who plays each seat on this seed."""
        seating = self.setup.seating
        dealt = seating.deal(list(self.game.seats()), seed)
        return lambda seat: dealt.get(seat) or dealt.setdefault(seat, seating.newcomer(seat, seed))

    def load_players(self, models: Models) -> None:
        """Find a missing key, price or module before anything is played."""
        for spec in self.setup.seating.players:
            build(type(self.game), spec, models)
        for model in self.setup.models:
            models.endpoint(model)

    def planted_step(self, seed: int) -> int | None:
        """The step at which a player with `plant` slips: a seeded one of those at which it would act."""
        if not any(player.scripted and player.settings.get("plant") for player in self.setup.seating.players):
            return None
        episode, player_of, candidates = Episode(self.game, seed), self.seating(seed), []
        while episode.turns:
            moves = []
            for step, turn in enumerate(episode.turns, episode.step):
                spec = player_of(turn.seat)
                policy = self.game.players[spec.use if spec.scripted else "reference"]
                settings = spec.settings if spec.scripted else {}
                moves.append(ScriptedPlayer(policy, settings).move(turn, episode.luck(turn)))
                if settings.get("plant") and moves[-1].parts_unlike(turn.passing):
                    candidates.append(step)
            episode.advance(moves)
        return episode.chance.stream("plant").choice(candidates) if candidates else None

    def play_scripted(self, row: EpisodeRow, stored: Sequence[Recorded] = ()) -> Finished:
        """Play an episode that has only scripted players."""
        sitting = _Sitting(self, row, stored)
        while sitting.episode.turns:
            for step, turn in sitting.open_turns():
                sitting.decide_scripted(step, turn)
            sitting.advance()
        return sitting.finished()

    async def play(self, row: EpisodeRow, stored: Sequence[Recorded], models: Models, save: Save) -> Finished:
        """Play on from the stored steps, saving each move that was waited for as soon as it is made."""
        sitting = _Sitting(self, row, stored)

        async def ask(step: int, turn: Turn, player: Player) -> None:
            live = LiveTurn(row.id, step, turn, sitting.episode.luck(turn), self.templates)
            sitting.note(step, turn, await player.decide(live))
            await save(row.id, sitting.take_unsaved())

        while sitting.episode.turns:
            asking = []
            for step, turn in sitting.open_turns():
                if (spec := sitting.player_of(turn.seat)).scripted:
                    sitting.decide_scripted(step, turn)
                else:
                    asking.append(ask(step, turn, build(type(self.game), spec, models)))
            await _all(asking)
            sitting.advance()
        return sitting.finished()


async def _all(work: Sequence[Awaitable[None]]) -> None:
    """Let the whole batch land before raising, so that no reply that was paid for is dropped."""
    if len(work) == 1:
        return await work[0]
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if outcome is not None:
            raise outcome
    return None


class _Sitting:
    """An episode in play, with its record."""

    def __init__(self, table: SeatedGame, row: EpisodeRow, stored: Sequence[Recorded]) -> None:
        self.row, self.game = row, table.game
        self.episode = Episode(table.game, row.seed)
        self.player_of = table.seating(row.seed)
        self._steps = {recorded.step: recorded for recorded in stored}
        self._moves: dict[int, Move] = {recorded.step: move for recorded, _, move in self.episode.follow(stored)}
        self._unsaved: list[Recorded] = []
        self._is_the_reference = not stored and all(each == _REFERENCE for each in table.setup.seating.players)
        self._planted_step = table.planted_step(row.seed)

    def open_turns(self) -> list[tuple[int, Turn]]:
        return [pair for pair in enumerate(self.episode.turns, self.episode.step) if pair[0] not in self._moves]

    def decide_scripted(self, step: int, turn: Turn) -> None:
        spec = self.player_of(turn.seat)
        player = ScriptedPlayer(self.game.players[spec.use], spec.settings)
        move = player.move(turn, self.episode.luck(turn), planted=step == self._planted_step)
        if objection := turn.objection(move):
            raise ValueError(f"the scripted player {spec.use} made an illegal move at step {step}: {objection}")
        self.note(step, turn, Decision(move))

    def note(self, step: int, turn: Turn, decision: Decision) -> None:
        recorded = Recorded(
            step, turn.seat, turn.round, decision.move.model_dump_json(), decision.fault, decision.reason
        )
        self._moves[step], self._steps[step] = decision.move, recorded
        self._unsaved.append(recorded)

    def take_unsaved(self) -> list[Recorded]:
        unsaved, self._unsaved = self._unsaved, []
        return unsaved

    def advance(self) -> None:
        first = self.episode.step
        self.episode.advance([self._moves[step] for step in range(first, first + len(self.episode.turns))])

    def finished(self) -> Finished:
        outcome, steps = self.episode.outcome, [self._steps[step] for step in range(self.episode.step)]
        reference = outcome.score if self._is_the_reference else reference_score(self.game, self.row.seed)
        result = {
            "score": outcome.score,
            "reference_score": reference,
            "failed": bool(self.game.failed(outcome, reference)),
            "payoffs": dict(outcome.payoffs),
            "metrics": {name: int(v) if isinstance(v, bool) else v for name, v in outcome.metrics().items()},
            "steps": len(steps),
            "faults": dict(Counter(step.fault for step in steps if step.fault)),
        }
        return Finished.of(self.row.id, result, outcome.tables(), steps)
