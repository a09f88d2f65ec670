"""Plays a game with a policy of the test's own, and reads what Moot would show or say."""

import json

import polars as pl
import pytest

from moot import games
from moot.engine import Episode, LiveGame, Templates, reference_score
from moot.measures.frames import StudyData

SIMULATED = [name for name in games.built_in() if not issubclass(games.find(name), LiveGame)]
EVERY_GAME = [name if name in SIMULATED else pytest.param(name, marks=pytest.mark.real) for name in games.built_in()]
"""As parameters of a test, which is slow for the games on machines."""


def outcome_of(game, seed, policy):
    """The outcome when `policy(view)` gives each move's fields."""

    def choose(step, turn):
        move = turn.move_type(**policy(turn.view()))
        assert turn.objection(move) is None
        return move

    return Episode(game, seed).finish(choose)


def findings_of(game, policy, seeds=6, **answers):
    """The game's findings, were the policy a model. `answers` are the metrics of questions, in every episode."""
    outcomes = {str(seed): outcome_of(game, seed, policy) for seed in range(seeds)}
    shared = {"label": "model", "team": "model", "scripted": False, "prompts": "default", "rating": None} | answers
    shared |= {f"params.{name}": value for name, value in game.params if not isinstance(value, tuple)}
    rows = [
        {"episode": id_, "seed": int(id_), "score": outcome.score, "reference_score": reference_score(game, int(id_))}
        | {name: None if value is None else float(value) for name, value in outcome.metrics().items()}
        | shared
        for id_, outcome in outcomes.items()
    ]
    episodes = pl.DataFrame(rows, infer_schema_length=None)
    return list(
        game.findings(StudyData(episodes, {"score": game.score, **game.metrics}, lambda id_: outcomes[id_].tables()))
    )


def shown_to_players(game):
    """Every prompt and schema in an episode of the reference."""
    episode, templates, shown = Episode(game, 0), Templates(game), []

    def choose(step, turn):
        shown.extend([str(templates.prompt(turn)), json.dumps(turn.move_type.model_json_schema())])
        return episode.reference_move(turn)

    episode.finish(choose)
    return "\n".join(shown)
