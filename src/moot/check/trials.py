"""Plays a game in the ways that a check needs, watching every turn."""

import json
import sys
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from pydantic_core import to_json

from moot import games, machines
from moot.engine import Episode, Game, Move, Result, Turn
from moot.players.scripted import slipped

MOST_STEPS = 50_000

RESULTS: dict[str, list[str]] = {}
"""What live games' commands gave. Machines are slow and never repeat exactly, so each series of commands runs once."""


class CheckFailure(Exception):
    """What a check found, in words for the game's author."""


def played(game: Game[Any], seed: int, choose: Callable[[Episode, Turn], Move]) -> Episode:
    episode = Episode(game, seed)

    def bounded(step: int, turn: Turn) -> Move:
        if step > MOST_STEPS:
            raise CheckFailure(f"seed {seed} is still going after {MOST_STEPS:,} steps")
        return choose(episode, turn)

    def run() -> list[Move]:
        series.update(repr(episode.commanded[-1]).encode())
        if (key := series.hexdigest()) not in RESULTS:
            RESULTS[key] = [result.model_dump_json() for result in host.run()]
        return [Result.model_validate_json(result) for result in RESULTS[key]]

    with machines.Host(episode) as host:
        series = sha256(repr((game.name, game.params, seed, host.machines)).encode())
        episode.finish(bounded, run)
    return episode


def any_move(episode: Episode, turn: Turn) -> Move:
    """Any scripted player's move, a slip of it, or a pass: these reach views that good play never does."""
    luck = episode.chance.stream("check", episode.step, turn.seat)
    move = luck.choice(list(episode.game.players.values()))(turn.view(), episode.luck(turn))
    return luck.choice([move, move, slipped(move, turn, luck), turn.passing])


def fingerprint(episode: Episode) -> str:
    outcome = episode.outcome
    record = (
        episode.moves,
        episode.commanded,
        outcome.score,
        dict(outcome.payoffs),
        dict(outcome.metrics()),
        outcome.tables(),
    )
    return sha256(to_json(record, serialize_unknown=True)).hexdigest()


if __name__ == "__main__":
    # Run by the check in a process with another hash seed.
    name, params, seeds, results = json.load(sys.stdin)
    RESULTS.update(results)
    print(*(fingerprint(played(games.find(name).of(**params), seed, any_move)) for seed in seeds))
