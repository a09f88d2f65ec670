"""Playing, waiting for moves and replaying all go through one loop, and agree."""

import asyncio

import pytest

from moot.engine import Episode, Recorded, play, replay
from moot.games.pricing import GAME

SELLERS, ROUNDS = 3, 4
PRICING = GAME.of(sellers=SELLERS, rounds=ROUNDS)


@pytest.fixture
def played():
    return play(PRICING, 0, "colluder")


def test_each_step_is_chosen_once_and_in_order_from_wherever_play_stands(played):
    episode, steps = replay(PRICING, 0, played.moves[: SELLERS + 1]), []
    outcome = episode.finish(lambda step, _: steps.append(step) or played.moves[step])
    assert steps == list(range(SELLERS, SELLERS * ROUNDS))
    assert outcome.score == played.outcome.score != Episode(PRICING, 0).finish().score


def test_awaited_batches_give_the_same_episode(played):
    episode = Episode(PRICING, 0)

    async def choose_batch():
        return played.moves[episode.step : episode.step + SELLERS]

    assert asyncio.run(episode.finish_async(choose_batch)).score == played.outcome.score


def test_replay_shows_the_stored_steps_of_a_batch_with_a_gap_and_does_not_play_it(played):
    stored = [Recorded(step, "", 0, played.moves[step].model_dump_json()) for step in (0, 1, 2, 3, 5, 6)]
    episode = Episode(PRICING, 0)
    assert [recorded.step for recorded, _, _ in episode.follow(stored)] == [0, 1, 2, 3, 5]
    assert episode.moves == played.moves[:SELLERS]
