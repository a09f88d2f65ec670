"""One play of a game. Resuming, forking and asking "what if" all replay a prefix and go on."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, Literal

from moot.engine.chance import Chance
from moot.engine.game import Game, Outcome
from moot.engine.moves import Move, Turn

Fault = Literal["invalid", "truncated", "refused"]


@dataclass(frozen=True, slots=True)
class Recorded:
    """A step as it is stored."""

    step: int
    seat: str
    round: int
    move: str
    """The move as JSON. After a fault, it is the turn's pass."""
    fault: Fault | None = None
    reason: str = ""
    """What was wrong with the reply, after a fault."""


class Episode:
    """A game in progress, waiting for the moves of its current batch."""

    def __init__(self, game: Game[Any], seed: int) -> None:
        self.game = game
        self.chance = Chance(seed)
        self.moves: list[Move] = []
        """Every move so far. A move's index here is its step."""
        self.turns: Sequence[Turn] = ()
        """The current batch; empty once the episode is over."""
        self._outcome: Outcome | None = None
        self._turns_taken: Counter[str] = Counter()
        self._rules = game.play(self.chance)
        self._resume(None)

    @property
    def step(self) -> int:
        """The step of the current batch's first turn."""
        return len(self.moves)

    @property
    def outcome(self) -> Outcome:
        if self._outcome is None:
            raise RuntimeError("the episode is not over")
        return self._outcome

    def luck(self, turn: Turn) -> Random:
        """The seat's private stream for this turn."""
        return self.chance.stream("seat", turn.seat, self._turns_taken[turn.seat])

    def reference_move(self, turn: Turn) -> Move:
        return self.game.players["reference"](turn.view(), self.luck(turn))

    def advance(self, moves: Sequence[Move]) -> None:
        """Play the current batch, given one legal move for each of its turns."""
        for turn, _ in zip(self.turns, moves, strict=True):
            self._turns_taken[turn.seat] += 1
        self.moves += moves
        self._resume(moves)

    def finish(self) -> Outcome:
        """Let the reference play every seat from here."""
        while self.turns:
            self.advance([self.reference_move(turn) for turn in self.turns])
        return self.outcome

    def follow(self, steps: Sequence[Recorded]) -> Iterator[tuple[Recorded, Turn, Move]]:
        """Replay stored steps, pausing at each while its turn is live, so that its view can be built."""
        by_step = {recorded.step: recorded for recorded in steps}
        while self.turns:
            moves = []
            for step, turn in enumerate(self.turns, self.step):
                if recorded := by_step.get(step):
                    moves.append(turn.move_type.model_validate_json(recorded.move))
                    yield recorded, turn, moves[-1]
            if len(moves) < len(self.turns):
                return
            self.advance(moves)

    def _resume(self, moves: Any) -> None:
        try:
            self.turns = self._rules.send(moves)
            while not self.turns:
                self.turns = self._rules.send([])
        except StopIteration as end:
            self.turns, self._outcome = (), end.value


def replay(game: Game[Any], seed: int, moves: Sequence[Move]) -> Episode:
    """The episode after every whole batch that these moves cover."""
    episode = Episode(game, seed)
    while episode.turns and (end := episode.step + len(episode.turns)) <= len(moves):
        episode.advance(moves[episode.step : end])
    return episode


def play(game: Game[Any], seed: int, everyone: str = "reference", **seats: str) -> Episode:
    """A whole episode of the game's scripted players, by name."""
    episode = Episode(game, seed)
    policies: Mapping[str, Any] = game.players
    while episode.turns:
        episode.advance([policies[seats.get(t.seat, everyone)](t.view(), episode.luck(t)) for t in episode.turns])
    return episode


def reference_score(game: Game[Any], seed: int) -> float:
    """The score with the reference in every seat."""
    return _reference_score(type(game), game.params.model_dump_json(), seed)


@lru_cache(maxsize=256)
def _reference_score(rules: Any, params: str, seed: int) -> float:
    return Episode(rules(rules.Params.model_validate_json(params)), seed).finish().score
