"""Checks one condition's settings against its game, and turns them into a set-up."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from moot.engine import Game, Templates
from moot.errors import InputError, explain, suggest
from moot.masking import holds_key
from moot.players import PlayerSpec, specify
from moot.study.config.file import read_text
from moot.study.config.plan import Seating, Setup


class _Agent(BaseModel):
    model_config = ConfigDict(extra="forbid")

    use: str
    persona: str | None = None
    settings: dict[str, Any] = {}


class SetupSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    params: dict[str, Any] = {}
    players: dict[str, Any] = {}
    agents: dict[str, dict[str, Any]] = {}
    prompts: dict[str, str] = {}


@contextmanager
def at(place: str, shape: type[BaseModel] | None = None) -> Iterator[None]:
    """Name the place in the study that any error inside is about."""
    try:
        yield
    except ValidationError as error:
        raise InputError(explain(error, shape, place)) from None
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def make_setup(source: str, rules: type[Game[Any]], settings: SetupSettings, folder: Path) -> Setup:
    with at("params", rules.Params):
        game = rules(rules.Params(**settings.params))
    for name, agent in settings.agents.items():
        # Also those that have no seat here: a store keeps them, for forks.
        if holds_key(str(agent)):
            raise InputError(f"agents.{name} is stored, so it must hold no key. Read it from the environment.")
    files = {name: file for name, file in settings.prompts.items() if file != "default"}
    with at("prompts"):
        if for_labels := [name for name in files if name.startswith("label_")]:
            raise InputError(f"'{for_labels[0]}' cannot be replaced, so that every condition is labelled alike.")
        known = Templates(game).sources
        if unknown := [name for name in files if name not in known]:
            raise InputError(f"the game has no prompt '{unknown[0]}'. {suggest(unknown[0], known)}")
        templates = Templates(game, {name: read_text(folder / file) for name, file in files.items()})
    return Setup(
        game=source,
        version=rules.version,
        params=game.params.model_dump(mode="json"),
        changed_params=list(game.params.model_dump(exclude_defaults=True)),
        seating=_seating(game, settings),
        prompts={name: text for name, text in templates.sources.items() if not name.startswith("label_")},
    )


def player_named(rules: type[Game[Any]], name: Any, agents: Mapping[str, Mapping[str, Any]]) -> PlayerSpec:
    """A player as a study names it: one of its `[agents]`, or any other."""
    if not isinstance(name, str):
        raise InputError("must be a player's name.")
    if name not in agents:
        return specify(rules, name, {}, agents)
    with at(f"agents.{name}", _Agent):
        agent = _Agent(**agents[name])
        persona = {"persona": agent.persona} if agent.persona else {}
        return specify(rules, agent.use, {**agent.settings, **persona})


def _seating(game: Game[Any], settings: SetupSettings) -> Seating:
    named = dict(settings.players)
    everyone = named.pop("all", "reference")
    with at("players.all"):
        shares = _shares(everyone)
        dealt = [(player_named(type(game), name, settings.agents), share) for name, share in shares.items()]
    seats = {}
    for seat, name in named.items():
        with at(f"players.{seat}"):
            if not game.has_seat(seat):
                raise InputError(f"{game.name} has no seat '{seat}'. {suggest(seat, ['all', *game.seats()])}")
            seats[seat] = player_named(type(game), name, settings.agents)
    # One seating, one id, however it was written.
    dealt.sort(key=lambda pair: pair[0].model_dump_json())
    return Seating(shares=dealt, seats={seat: player for seat, player in seats.items() if dealt != [(player, 1)]})


def _shares(everyone: Any) -> dict[Any, float]:
    if isinstance(everyone, str):
        return {everyone: 1.0}
    if not isinstance(everyone, dict):
        raise InputError("must be a player's name, or a table of players and shares. To compare players, use [vary].")
    if not all(type(share) in (int, float) and 0 <= share < 1e9 for share in everyone.values()) or not any(
        everyone.values()
    ):
        raise InputError("each share must be a number of 0 or more, and one must be above 0.")
    total = sum(everyone.values())
    return {name: round(share / total, 12) for name, share in everyone.items() if share}
