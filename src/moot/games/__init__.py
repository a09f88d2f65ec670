"""The games. Each package here is one, found by its name; its `__init__` exposes it as `GAME`."""

from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from inspect import isabstract
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from moot import plugins
from moot.engine import Game
from moot.errors import InputError, suggest


def built_in() -> list[str]:
    return sorted(module.name for module in iter_modules(__path__) if module.ispkg)


def names() -> list[str]:
    """Moot's own games, then those that installed packages offer."""
    return list(dict.fromkeys([*built_in(), *sorted(_installed())]))


def find(name: str) -> type[Game[Any]]:
    """A game by its name, or as `python:MODULE:NAME`, which imports the module."""
    if name.startswith(plugins.PREFIX):
        return _checked(name, plugins.load(name))
    if name in built_in():
        return _checked(name, import_module(f"{__name__}.{name}").GAME)
    if offered := _installed().get(name):
        return _checked(name, plugins.load(offered.value))
    raise InputError(f"unknown game '{name}'. {suggest(name, names())}")


def shipped_studies() -> dict[str, Path]:
    """Each game's own, and those in `papers/`, which may span several games."""
    files = [*Path(__file__).parent.glob("*/studies/*.toml"), *Path(__file__).parent.glob("papers/*.toml")]
    return {file.stem: file for file in sorted(files, key=lambda file: file.stem)}


@cache
def _installed() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="moot.games")}


def _checked(name: str, found: Any) -> type[Game[Any]]:
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise InputError(f"{name} is not a subclass of moot.Game.")
    lacking = [attribute for attribute in ("name", "Params", "players") if not hasattr(found, attribute)]
    if lacking or isabstract(found):
        raise InputError(f"{name} must define {', '.join([*lacking, *sorted(found.__abstractmethods__)])}.")
    if "reference" not in found.players:
        raise InputError(f"{name} must have a 'reference' among its players.")
    return found
