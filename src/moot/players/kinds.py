"""Tells the kinds of player apart by name."""

from collections.abc import Iterable, Mapping
from typing import Any

from moot import plugins
from moot.engine import Game
from moot.errors import InputError, suggest
from moot.models import Models
from moot.models.settings import checked_settings
from moot.players import scripted
from moot.players.base import Player, PlayerSpec
from moot.players.human import HumanPlayer
from moot.players.model import ModelPlayer
from moot.players.python import PythonPlayer, function_of


def specify(game: type[Game[Any]], use: str, settings: Mapping[str, Any], named: Iterable[str] = ()) -> PlayerSpec:
    """Check a player's name and settings. `named` are the study's own players, for suggestions."""
    if use.startswith(plugins.PREFIX):
        function_of(use, settings)
        return PlayerSpec(use=use, settings=dict(settings))
    if use == "human":
        if settings:
            raise InputError("human takes no settings and no persona.")
        return PlayerSpec(use=use)
    if use in game.players:
        return PlayerSpec(use=use, settings=scripted.checked_settings(game.players[use], settings))
    if not PlayerSpec(use=use).model:
        hint = suggest(use, [*game.players, *named, "human"])
        raise InputError(f"unknown player '{use}' for {game.name}. {hint} A model is written PROVIDER:MODEL.")
    rest = dict(settings)
    if not isinstance(persona := rest.pop("persona", ""), str):
        raise InputError("persona must be text.")
    return PlayerSpec(use=use, settings=checked_settings(use, rest) | ({"persona": persona} if persona else {}))


def build(game: type[Game[Any]], spec: PlayerSpec, models: Models) -> Player:
    if spec.scripted:
        return scripted.ScriptedPlayer(game.players[spec.use], spec.settings)
    if spec.model:
        return ModelPlayer(spec, models)
    return HumanPlayer() if spec.use == "human" else PythonPlayer(spec)
