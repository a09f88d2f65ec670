"""The games. Each folder here is one, found by its name; its `__init__` exposes it as `GAME`."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from moot.engine import Game
from moot.errors import InputError, suggest


def names() -> list[str]:
    return sorted(module.name for module in iter_modules(__path__) if module.ispkg)


def find(name: str) -> type[Game[Any]]:
    if name not in names():
        raise InputError(f"unknown game '{name}'. {suggest(name, names())}")
    game: type[Game[Any]] = import_module(f"{__name__}.{name}").GAME
    return game


def shipped_studies() -> dict[str, Path]:
    return {file.stem: file for file in sorted(Path(__file__).parent.glob("*/studies/*.toml"))}
