"""V: what an episode is worth when some of its moves stand and the reference plays on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from moot.engine import Episode, Game, Move, Outcome, Turn, replay
from moot.errors import InputError, suggest

Swaps = frozenset[tuple[int, str]]
"""The (step, part) pairs of a batch that stand as they were played. All else is the reference's."""

WORDS = "words"
"""The fields that are in no part. They cannot move the score, but may move another metric."""


@dataclass(frozen=True, slots=True)
class DeviatingBatch:
    """A batch in which somebody departed from the reference."""

    start: int
    round: int
    seats: Sequence[str]
    ideal: Sequence[Move]
    """The reference's moves."""
    unlike: Mapping[int, Sequence[str]]
    """The parts that differ, for each step that has any."""

    def swaps(self, steps: frozenset[int]) -> Swaps:
        return frozenset((step, part) for step in steps for part in self.unlike[step])

    @property
    def as_played(self) -> Swaps:
        return self.swaps(frozenset(self.unlike))


class Replays:
    def __init__(self, game: Game[Any], seed: int, moves: Sequence[Move], metric: str) -> None:
        self.game, self.seed, self.moves, self.metric = game, seed, moves, metric
        if metric != "score" and metric not in game.metrics:
            raise InputError(
                f"{game.name} has no metric '{metric}' to charge. {suggest(metric, ['score', *game.metrics])}"
            )
        self.batches: list[DeviatingBatch] = []
        episode = Episode(game, seed)
        self.actual = self._measure(episode.finish(partial(self._as_played, episode)))
        self.steps_played = 0
        self._values: dict[tuple[int, Swaps, int], float] = {}
        self._previous = {batch.start: before for before, batch in zip(self.batches, self.batches[1:], strict=False)}

    def value(self, batch: DeviatingBatch, swaps: Swaps, future: int = 0) -> float:
        """V after the batch, with all earlier moves as they were played."""
        if not future:
            # Between two such batches everyone played as the reference would.
            if not swaps and (before := self._previous.get(batch.start)):
                return self.value(before, before.as_played)
            if batch is self.batches[-1] and swaps == batch.as_played:
                return self.actual
        if (key := (batch.start, swaps, future)) not in self._values:
            episode = replay(self.game, self.seed, self.moves[: batch.start])
            episode.chance.resample(future)
            episode.advance(
                [self._mixed(batch, step, swaps) for step in range(batch.start, batch.start + len(batch.ideal))]
            )
            self._values[key] = self._measure(episode.finish())
            self.steps_played += episode.step
        return self._values[key]

    def _as_played(self, episode: Episode, step: int, _: Turn) -> Move:
        """The move that was made. At a batch's first step, note where the batch differs from the reference."""
        if step == episode.step:
            turns = episode.turns
            ideal = [episode.reference_move(turn) for turn in turns]
            differences = {n: self._unlike(self.moves[n], move) for n, move in enumerate(ideal, step)}
            if unlike := {n: parts for n, parts in differences.items() if parts}:
                self.batches.append(DeviatingBatch(step, turns[0].round, [turn.seat for turn in turns], ideal, unlike))
        return self.moves[step]

    def _unlike(self, played: Move, ideal: Move) -> list[str]:
        parts = played.parts_unlike(ideal)
        if self.metric != "score" and ideal.with_parts(parts, of=played) != played:
            parts.append(WORDS)
        return parts

    def _mixed(self, batch: DeviatingBatch, step: int, swaps: Swaps) -> Move:
        played, ideal = self.moves[step], batch.ideal[step - batch.start]
        parts = batch.unlike.get(step, ())
        if (step, WORDS) in swaps:
            return played.with_parts([part for part in parts if (step, part) not in swaps], of=ideal)
        return ideal.with_parts([part for part in parts if (step, part) in swaps], of=played) if parts else ideal

    def _measure(self, outcome: Outcome) -> float:
        value = outcome.score if self.metric == "score" else outcome.metrics()[self.metric]
        if value is None:
            raise InputError(
                f"{self.metric} is undefined in this episode or in a replay of it, so it cannot be charged."
            )
        return float(value)
