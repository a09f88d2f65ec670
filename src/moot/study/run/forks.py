"""Forks: an episode's moves up to a step, a change there, and play from there on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from moot import machines
from moot.engine import MACHINE, Episode, Move, Recorded, Turn
from moot.errors import InputError, explain
from moot.models import Models
from moot.monitor import Progress, is_dry_run, monitor
from moot.players import PlayerSpec
from moot.store import CallJournal, EpisodeRow
from moot.study.archive import Archive
from moot.study.config.plan import Seating, Setup, digest
from moot.study.cost.dry_run import Estimated, ModelCalls, WorkEstimate
from moot.study.cost.forecast import Forecaster
from moot.study.run.scheduler import Scheduler
from moot.study.run.session import Session


@dataclass(frozen=True)
class Fork:
    """A fork that is ready to be stored and played."""

    row: EpisodeRow
    setup: Setup
    steps: Sequence[Recorded]
    most_calls: int
    """About how many moves models will be asked for, going by the parent."""


class ForkPoint:
    """An episode replayed up to one of its steps. A fork keeps the batch's other moves, and no later one."""

    def __init__(self, archive: Archive, parent: EpisodeRow, step: int) -> None:
        self.parent, self.step = parent, step
        self._seated = archive.seated(parent)
        self._history = archive.episodes.steps(parent.id)
        if any(each.step == step and each.seat == MACHINE for each in self._history):
            raise InputError(f"Step {step} of episode {parent.id} is a command's result. Fork at a seat's move.")
        machines.require(self._seated.game)
        episode = Episode(self._seated.game, parent.seed)
        played = next((move for recorded, _, move in episode.follow(self._history) if recorded.step == step), None)
        self._batch_end = episode.step + len(episode.turns)
        # An unfinished episode can also be forked at a step that it is waiting for.
        if episode.awaits_results or not episode.step <= step < self._batch_end:
            raise InputError(f"Episode {parent.id} has no step {step}: its last is {self._batch_end - 1}.")
        self.turn: Turn = episode.turns[step - episode.step]
        self.ideal: Move = episode.reference_move(self.turn)
        self.played: Move = played or self.turn.passing

    def parse_move(self, text: str) -> Move:
        try:
            move = self.turn.move_type.model_validate_json(text)
        except ValidationError as error:
            example = self.ideal.model_dump_json()
            raise InputError(f"--move: {explain(error, self.turn.move_type)} A legal move here is {example}") from None
        if objection := self.turn.objection(move):
            raise InputError(f"--move is illegal at step {self.step}: {objection}")
        return move

    def with_move(self, move: Move, repeat: int = 0, purpose: str = "fork") -> Fork:
        recorded = Recorded(self.step, self.turn.seat, self.turn.round, move.model_dump_json())
        return self._fork(self._seated.setup, [recorded], {"move": move.model_dump(mode="json")}, repeat, purpose)

    def with_player(self, player: PlayerSpec, repeat: int = 0, purpose: str = "fork") -> Fork:
        """The player takes the step's seat from here on."""
        setup = self._seated.setup
        # Naming a seat would change how the rest are dealt, so all are pinned as the parent had them.
        seats = setup.seating.deal(self._seated.game.seats(), self.parent.seed) | {self.turn.seat: player}
        changed = Setup.model_validate(
            setup.model_dump() | {"seating": Seating(shares=setup.seating.shares, seats=seats)}
        )
        return self._fork(changed, [], {"player": player.use}, repeat, purpose)

    @cached_property
    def _seats_by_step(self) -> dict[int, str]:
        """Who moved at each of the parent's steps. Where it is unfinished, the reference plays on to find out."""
        episode = Episode(self._seated.game, self.parent.seed)
        seats = {recorded.step: recorded.seat for recorded, _, _ in episode.follow(self._history)}

        def note_seat(step: int, turn: Turn) -> Move:
            seats[step] = turn.seat
            return episode.reference_move(turn)

        machines.finish(episode, note_seat)
        return seats

    def _fork(self, setup: Setup, new: list[Recorded], change: dict[str, Any], repeat: int, purpose: str) -> Fork:
        fork = {"step": self.step, "seat": self.turn.seat, "kept": self._batch_end, "purpose": purpose, **change}
        id_ = digest(self.parent.id, setup.id, fork, repeat)
        kept = [each for each in self._history if each.step < self._batch_end and each.step != self.step]
        player_of = setup.seating.on_seed(self._seated.game.seats(), self.parent.seed)
        made = {each.step for each in kept + new}
        ahead = [seat for step, seat in self._seats_by_step.items() if step not in made]
        calls = sum(bool(player_of(seat).model) for seat in ahead)
        return Fork(EpisodeRow(id_, setup.id, self.parent.seed, repeat, self.parent.id, fork), setup, kept + new, calls)


def play_forks(archive: Archive, forks: Sequence[Fork], session: Session) -> list[EpisodeRow]:
    """Store the forks, play those that are not complete yet, and return them all as they now stand."""
    setups, episodes = {fork.setup.id: fork.setup for fork in forks}, archive.episodes
    complete = {row.id for row in episodes.forks() if row.status == "complete"}
    if is_dry_run():
        raise Estimated(_estimate(archive, [fork for fork in forks if fork.row.id not in complete], session))
    if calls := sum(fork.most_calls for fork in forks if fork.row.id not in complete):
        monitor().inform(f"{len(forks)} fork(s) need about {calls:,} model calls, or up to twice that with repairs.")
        session.approve("")
    used = {model for setup in setups.values() for model in setup.models}
    progress = Progress(unit="forks", shown=not any(setup.has_human for setup in setups.values()))

    async def play(models: Models) -> None:
        for model in used:
            models.endpoint(model)
        for fork in forks:
            episodes.add_fork(fork.row, fork.setup.model_dump_json(), fork.steps)
        waiting = [episodes.find(fork.row.id) for fork in forks if fork.row.id not in complete]
        progress.episodes = len(waiting)
        await Scheduler(episodes, models, progress).play(setups, lambda ids: [r for r in waiting if r.setup in ids])

    session.run(play, archive.database, progress, archive.model_configs() if used else {})
    return [episodes.find(fork.row.id) for fork in forks]


def _estimate(archive: Archive, forks: Sequence[Fork], session: Session) -> WorkEstimate:
    """A fork is taken as the share of an episode that it has left."""
    journal = CallJournal(archive.database, session.budget)
    forecaster, parts = Forecaster(session.model_configs(archive.plan.models), journal, archive.plan.seeds[0]), []
    for fork in forks:
        whole = forecaster.forecasts(fork.setup)
        share = fork.most_calls / max(1, sum(each.calls.low for each in whole.values()))
        parts += [(model, ModelCalls.of(each, share)) for model, each in whole.items()]
    return WorkEstimate.of("forks", len(forks), parts, journal)
