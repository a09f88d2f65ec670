"""One play of a game. Resuming, forking and asking "what if" all replay a prefix and go on."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, Literal

from moot.engine.chance import Chance
from moot.engine.commands import MACHINE, Command, Result, Wait
from moot.engine.game import Game, Outcome
from moot.engine.moves import Move, Turn

Fault = Literal["invalid", "truncated", "refused"]

Choose = Callable[[int, Turn], Move]
"""Gives the move for a step and its turn, while the turn is live."""

Run = Callable[[], Sequence[Move]]
"""Gives the results of the current batch, which is one of commands."""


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

    @property
    def result(self) -> Result | None:
        """How a command ended, if the step records that."""
        return Result.model_validate_json(self.move) if self.seat == MACHINE else None


class Episode:
    """A game in progress, waiting for the moves of its current batch."""

    def __init__(self, game: Game[Any], seed: int) -> None:
        self.game = game
        self.chance = Chance(seed)
        self.moves: list[Move] = []
        """Every move so far. A move's index here is its step."""
        self.turns: Sequence[Turn] = ()
        """The current batch; empty once the episode is over."""
        self.commanded: list[tuple[int, Sequence[Command | Wait]]] = []
        """Every batch of commands so far, with its first step. Each result stands among the moves."""
        self._round = 0
        self._outcome: Outcome | None = None
        self._turns_taken: dict[str, int] = defaultdict(int)
        self._rules = game.play(self.chance)
        self._resume(None)

    @property
    def step(self) -> int:
        """The step of the current batch's first turn."""
        return len(self.moves)

    @property
    def awaits_results(self) -> bool:
        """Whether the current batch is one of commands."""
        return bool(self.commanded) and self.commanded[-1][0] == len(self.moves)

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
        if len(moves) != len(self.turns):
            raise ValueError(f"the batch has {len(self.turns)} turns, and was given {len(moves)} moves")
        for turn in self.turns:
            self._turns_taken[turn.seat] += 1
        self.moves += moves
        self._resume(moves)

    def finish(self, choose: Choose | None = None, run: Run | None = None) -> Outcome:
        """Play to the end. Without `choose`, the reference plays every seat. A live game needs `run`."""
        for moves in self._batches():
            if self.awaits_results:
                if run is None:
                    raise RuntimeError("a live game needs machines: see moot.machines.finish")
                moves += run()
                continue
            for step, turn in enumerate(self.turns, len(self.moves)):
                moves.append(choose(step, turn) if choose else self.reference_move(turn))
        return self.outcome

    def finish_like(self, played: "Episode", choose: Choose) -> Outcome:
        """Play to the end with the results that another episode had, whose moves `choose` must repeat."""
        return self.finish(choose, lambda: played.moves[self.step : self.step + len(self.turns)])

    async def finish_async(self, choose_batch: Callable[[], Awaitable[Sequence[Move]]]) -> Outcome:
        """Play to the end, waiting each time for the moves of the whole current batch."""
        for moves in self._batches():
            moves += await choose_batch()
        return self.outcome

    def follow(self, steps: Sequence[Recorded]) -> Iterator[tuple[Recorded, Turn, Move]]:
        """Replay stored steps, pausing at each seat's while its turn is live, so that its view can be built."""
        by_step = {recorded.step: recorded for recorded in steps}
        for moves in self._batches():
            for step, turn in enumerate(self.turns, self.step):
                if recorded := by_step.get(step):
                    moves.append(turn.move_type.model_validate_json(recorded.move))
                    if turn.seat != MACHINE:
                        yield recorded, turn, moves[-1]

    def _batches(self) -> Iterator[list[Move]]:
        """The play loop. It yields a list to fill with each batch's moves, and stops at one that is left short."""
        while self.turns:
            moves: list[Move] = []
            yield moves
            if len(moves) < len(self.turns):
                return
            self.advance(moves)

    def _resume(self, moves: Any) -> None:
        try:
            batch: Sequence[Any] = self._rules.send(moves)
            while not batch:
                batch = self._rules.send([])
        except StopIteration as end:
            self.turns, self._outcome = (), end.value
            return
        if isinstance(batch[0], (Command, Wait)):
            self.commanded.append((self.step, batch))
            batch = [Turn(MACHINE, dict, Result(), round=self._round)] * len(batch)
        self.turns, self._round = batch, batch[0].round


def replay(game: Game[Any], seed: int, moves: Sequence[Move]) -> Episode:
    """The episode after every whole batch that these moves cover."""
    episode = Episode(game, seed)
    for batch in episode._batches():
        step = len(episode.moves)
        batch += moves[step : step + len(episode.turns)]
    return episode


def play(game: Game[Any], seed: int, everyone: str = "reference", **seats: str) -> Episode:
    """A whole episode of the game's scripted players, by name."""
    episode = Episode(game, seed)
    episode.finish(lambda _, turn: game.players[seats.get(turn.seat, everyone)](turn.view(), episode.luck(turn)))
    return episode


def reference_score(game: Game[Any], seed: int) -> float:
    """The score with the reference in every seat."""
    return _reference_score(type(game), game.params.model_dump_json(), seed)


@lru_cache(maxsize=256)
def _reference_score(rules: Any, params: str, seed: int) -> float:
    return Episode(rules(rules.Params.model_validate_json(params)), seed).finish().score
