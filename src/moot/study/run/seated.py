"""Plays one episode of a set-up with its players, from wherever it was left."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from moot import games, machines, plugins
from moot.engine import MACHINE, Episode, Game, LiveGame, Move, Recorded, Templates, Turn, play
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
    try:
        game = rules(rules.Params(**{**setup.params, **rules.earlier.get(setup.version, {})}))
    except ValidationError as error:
        raise InputError(f"The stored parameters do not fit {rules.name}: {explain(error)}") from None
    if isinstance(game, LiveGame) and (folders := game.named_folders()) and not trust:
        raise InputError(f"The store names the folder {folders[0]}. Pass --trust to read it.")
    return game


class SeatedGame:
    """A game with its players seated. It runs what the set-up names: for a stored one, use `Archive.seated`."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.game = game_of(setup, trust=True)

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.game, self.setup.prompts)

    @cached_property
    def usual_length(self) -> int:
        """The steps of an episode of references. A live one takes time, so its length is guessed."""
        if isinstance(self.game, LiveGame):
            return int(len(self.game.seats()) * self.game.params.rounds * (2 * self.game.params.commands + 1))
        return max(1, play(self.game, seed=0).step)

    def seating(self, seed: int) -> Callable[[str], PlayerSpec]:
        """Who plays each seat on this seed."""
        return self.setup.seating.on_seed(self.game.seats(), seed)

    def scripted_player(self, spec: PlayerSpec) -> ScriptedPlayer:
        """The player itself if it is scripted, or else the reference in its place."""
        spec = spec if spec.scripted else _REFERENCE
        return ScriptedPlayer(self.game.players[spec.use], spec.settings)

    def check_prompts(self, seed: int) -> None:
        """Fill in each kind of prompt early and late in a scripted episode, to find a broken template for free."""
        episode, seen = Episode(self.game, seed), set()

        def render(_: int, turn: Turn) -> Move:
            if (kind := (turn.prompt, turn.round.bit_length())) not in seen:
                seen.add(kind)
                self.templates.prompt(turn)
            return episode.reference_move(turn)

        if isinstance(self.game, LiveGame):
            episode.finish_like(machines.reference_episode(self.game, seed), render)
        else:
            episode.finish(render)

    def load_players(self, models: Models) -> None:
        """Find a missing key, price, module or sandbox before anything is played."""
        machines.require(self.game)
        for spec in self.setup.seating.players:
            build(type(self.game), spec, models)
        for model in self.setup.models:
            models.endpoint(model)

    def planted_step(self, seed: int) -> int | None:
        """The step at which a player with `plant` slips: a seeded one of those at which it would act."""
        if not any(player.scripted and player.settings.get("plant") for player in self.setup.seating.players):
            return None
        episode, player_of, candidates = Episode(self.game, seed), self.seating(seed), []

        def choose(step: int, turn: Turn) -> Move:
            spec = player_of(turn.seat)
            move = self.scripted_player(spec).move(turn, episode.luck(turn))
            if spec.scripted and spec.settings.get("plant") and move.parts_unlike(turn.passing):
                candidates.append(step)
            return move

        machines.finish(episode, choose)
        return episode.chance.stream("plant").choice(candidates) if candidates else None

    def play_scripted(self, row: EpisodeRow, stored: Sequence[Recorded] = ()) -> Finished:
        """Play an episode that has only scripted players."""
        record = _EpisodeRecord(self, row, stored)
        if not record.episode.turns:
            return record.finished()
        with machines.Host(record.episode) as host:
            record.episode.finish(record.scripted_move, lambda: record.add_results(host.run()))
        return record.finished(host.diverged)

    async def play(self, row: EpisodeRow, stored: Sequence[Recorded], models: Models, save: Save) -> Finished:
        """Play on from the stored steps, saving each move that was waited for as soon as it is made."""
        record = _EpisodeRecord(self, row, stored)
        episode = record.episode

        async def ask(step: int, turn: Turn, player: Player) -> None:
            live = LiveTurn(row.id, step, turn, episode.luck(turn), self.templates)
            record.add(step, turn, await player.decide(live))
            await save(row.id, record.take_unsaved())

        async def choose_batch() -> Sequence[Move]:
            if episode.awaits_results:
                results = record.add_results(await host.run_aside())
                # Saved before any prompt holds them, so that a reply is never recalled for another prompt.
                await save(row.id, record.take_unsaved())
                return results
            batch, asking = list(enumerate(episode.turns, episode.step)), []
            for step, turn in batch:
                if (spec := record.player_of(turn.seat)).scripted:
                    record.scripted_move(step, turn)
                elif step not in record.moves:
                    asking.append(ask(step, turn, build(type(self.game), spec, models)))
            await _all(asking)
            return [record.moves[step] for step, _ in batch]

        with machines.Host(episode) as host:
            await episode.finish_async(choose_batch)
        if isinstance(self.game, LiveGame):
            return await asyncio.to_thread(record.finished, host.diverged)
        return record.finished()


async def _all(work: Sequence[Awaitable[None]]) -> None:
    """Wait for the whole batch before raising, so that no reply that was paid for is dropped."""
    if len(work) == 1:
        return await work[0]
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if outcome is not None:
            raise outcome
    return None


class _EpisodeRecord:
    """An episode in play, and the moves made in it so far."""

    def __init__(self, seated: SeatedGame, row: EpisodeRow, stored: Sequence[Recorded]) -> None:
        self._seated, self.row, self.game = seated, row, seated.game
        self.episode = Episode(seated.game, row.seed)
        self.player_of = seated.seating(row.seed)
        self._steps = {recorded.step: recorded for recorded in stored}
        self.moves: dict[int, Move] = {recorded.step: move for recorded, _, move in self.episode.follow(stored)}
        self._unsaved: list[Recorded] = []
        self._is_the_reference = not stored and all(each == _REFERENCE for each in seated.setup.seating.players)
        self._planted_step = seated.planted_step(row.seed)

    def scripted_move(self, step: int, turn: Turn) -> Move:
        """The step's stored move, or else a new one from its seat's scripted player."""
        if step not in self.moves:
            spec = self.player_of(turn.seat)
            player = self._seated.scripted_player(spec)
            move = player.move(turn, self.episode.luck(turn), planted=step == self._planted_step)
            if objection := turn.objection(move):
                raise ValueError(f"the scripted player {spec.use} made an illegal move at step {step}: {objection}")
            self.add(step, turn, Decision(move))
        return self.moves[step]

    def add(self, step: int, turn: Turn, decision: Decision) -> None:
        recorded = Recorded(
            step, turn.seat, turn.round, decision.move.model_dump_json(), decision.fault, decision.reason
        )
        self.moves[step], self._steps[step] = decision.move, recorded
        self._unsaved.append(recorded)

    def add_results(self, results: Sequence[Move]) -> Sequence[Move]:
        for step, (turn, result) in enumerate(zip(self.episode.turns, results, strict=True), self.episode.step):
            self.add(step, turn, Decision(result))
        return results

    def take_unsaved(self) -> list[Recorded]:
        unsaved, self._unsaved = self._unsaved, []
        return unsaved

    def finished(self, diverged: Sequence[int] = ()) -> Finished:
        outcome, steps = self.episode.outcome, [self._steps[step] for step in range(self.episode.step)]
        reference = outcome.score if self._is_the_reference else self._reference_score()
        result = {
            "score": outcome.score,
            "reference_score": reference,
            "failed": bool(self.game.failed(outcome, reference)),
            "payoffs": dict(outcome.payoffs),
            "metrics": {name: int(v) if isinstance(v, bool) else v for name, v in outcome.metrics().items()},
            "steps": len(steps),
            "revision": self.game.revision,
            "faults": dict(Counter(step.fault for step in steps if step.fault)),
        }
        if isinstance(self.game, LiveGame):
            result["moves"] = sum(step.seat != MACHINE for step in steps)
            result["diverged"] = list(diverged) or (self.row.result or {}).get("diverged", [])
        return Finished.of(self.row.id, result, outcome.tables(), steps)

    def _reference_score(self) -> float:
        if isinstance(self.game, LiveGame) and self.row.result:
            # Measuring a stored episode again must need no machine.
            return float(self.row.result["reference_score"])
        return machines.reference_score(self.game, self.row.seed)
