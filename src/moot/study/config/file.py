"""Reads a study file and the command line's changes to it."""

import re
import shlex
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from moot import games
from moot.errors import InputError, suggest
from moot.study.config import checkup, keys
from moot.study.config.keys import Key, Settings
from moot.study.config.plan import level_text

LARGEST_FILE = 1 << 20
SETUP_KEYS = ("params", "players", "agents", "prompts")
_CHANGEABLE = (*SETUP_KEYS, "games")
"""What a condition or a factor may change."""
_TABLE_DEPTHS = dict.fromkeys(("vary", "params", "players", "prompts", "paper"), 1)
_TABLE_DEPTHS |= dict.fromkeys(("games", "conditions", "agents", "models", "expect", "questions", "published"), 2)
_STUDY_KEYS = (*_TABLE_DEPTHS, "game", "seeds", "repeats", "checkup")


@dataclass
class StudyFile:
    """A study's settings in layers. Later wins: the base, a condition, a factor, the command line."""

    name: str
    path: Path
    text: str
    base: Settings
    conditions: dict[str, Settings]
    factors: dict[Key, list[Any]]
    fixed: Settings = field(default_factory=dict)
    overrides: list[str] = field(default_factory=list)
    typed_factors: list[Key] = field(default_factory=list)
    """Those that `--vary` gave."""
    unvaried: set[tuple[str, Key]] = field(default_factory=set)
    """Each game and factor where the command line set the factor's key for that game alone."""

    def varied_by(self, factor: Key) -> list[Key]:
        """The keys that a factor's levels set: its own or, where they are tables, those in them."""
        return _keys_of(factor, self.factors[factor])

    def table(self, name: str) -> Any:
        """A top-level setting that no condition may change, or None."""
        return keys.nest({**self.base, **self.fixed}).get(name)


def read_study(
    study: str, sets: Sequence[str] = (), varies: Sequence[str] = (), notify: Callable[[str], None] = print
) -> StudyFile:
    path, text = _locate(study)
    try:
        file = _layers(path, text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{study} is not valid TOML: {error}.{_odd_character(text, str(error))}") from None
    except InputError as error:
        raise InputError(f"{study}: {error}") from None
    except RecursionError:
        raise InputError(f"{study}: its values are nested too deeply.") from None
    except ValueError:
        raise InputError(f"{study} has a number with too many digits.") from None
    for assignment in varies:
        key, levels = keys.parse_assignment("--vary", assignment)
        changes = _factor_keys(key, parsed := to_jsonable_python(keys.parse_levels(levels)), "--vary ")
        _apply_overrides(file, changes, notify, keeping=key)
        file.factors[key] = parsed
        file.typed_factors.append(key)
        file.overrides.append(f"--vary {shlex.quote(assignment)}")
    for assignment in sets:
        key, value = keys.parse_assignment("--set", assignment)
        settings = keys.spread(key, to_jsonable_python(keys.parse_value(value)))
        _check(settings, [name for name in _STUDY_KEYS if name not in ("vary", "conditions")], "--set ")
        _apply_overrides(file, _keys_set(settings), notify)
        file.fixed |= settings
        file.overrides.append(f"--set {shlex.quote(assignment)}")
    _check_agents(file, study)
    return file


def read_text(path: Path) -> str:
    """A study file or a prompt."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is over the limit of 1 MB for a study file or a prompt.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{path} is no name for a file.") from None


def shipped_names() -> list[str]:
    return sorted([checkup.NAME, *games.shipped_studies()])


def _locate(study: str) -> tuple[Path, str]:
    if path := Path(study) if Path(study).is_file() else games.shipped_studies().get(study):
        return path, read_text(path)
    if study == checkup.NAME:
        return Path(study), checkup.checkup_text()
    raise InputError(f"'{study}' is neither a study file nor a shipped study. {suggest(study, shipped_names())}")


def _odd_character(text: str, error: str) -> str:
    """Names what a word processor put at the place of an error, such as a curly quote, since it looks right."""
    place = re.search(r"line (\d+), column (\d+)", error)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if found.isascii() else f" Retype the {unicodedata.name(found, 'character').lower()} there."


def _layers(path: Path, text: str) -> StudyFile:
    flat = keys.flatten(to_jsonable_python(tomllib.loads(text)))
    _check(flat, _STUDY_KEYS)
    base = {key: value for key, value in flat.items() if key[0] not in ("vary", "conditions")}
    names = dict.fromkeys(key[0] for key in keys.under(flat, "conditions"))
    file = StudyFile(path.stem, path, text, base, {name: keys.under(flat, "conditions", name) for name in names}, {})
    for name, settings in file.conditions.items():
        _check(settings, _CHANGEABLE, f"conditions.{name}.")
    for key, levels in keys.under(flat, "vary").items():
        changes = _factor_keys(key, levels, "vary.")
        for other in file.factors:
            if shared := _first_shared(changes, file.varied_by(other)):
                raise InputError(f"{shared} is varied twice: by {keys.dotted(other)} and {keys.dotted(key)}. Keep one.")
        for name, settings in file.conditions.items():
            if shared := _first_shared(changes, _keys_set(settings)):
                raise InputError(f"{shared} is in both [conditions.{name}] and [vary]. Keep one.")
        file.factors[key] = levels
    return file


def _factor_keys(key: Key, levels: Any, place: str) -> list[Key]:
    """Check a factor, and return the keys that its levels set."""
    _check({key: {}}, _CHANGEABLE, place)
    if not isinstance(levels, list) or not levels:
        raise InputError(f"{place}{keys.dotted(key)} must list its levels, the baseline first.")
    if len({level_text(level) for level in levels}) < len(levels):
        raise InputError(f"{place}{keys.dotted(key)} has a level twice.")
    for level in levels:
        _check(keys.spread(key, level), _CHANGEABLE, place)
    return _keys_of(key, levels)


def _keys_of(factor: Key, levels: Iterable[Any]) -> list[Key]:
    return [key for level in levels for key in _keys_set(keys.spread(factor, level))] or [factor]


def _keys_set(settings: Settings) -> list[Key]:
    return [key for key, value in settings.items() if value != {}]


def _first_shared(some: Iterable[Key], others: Sequence[Key]) -> str | None:
    return next((keys.dotted(key) for key in some if any(keys.overlap(key, other) for other in others)), None)


def _apply_overrides(file: StudyFile, changes: list[Key], notify: Callable[[str], None], keeping: Key = ()) -> None:
    """The command line wins. Say where it overrides a factor or a condition, whose name would else mislead."""
    for factor in [factor for factor in file.factors if factor != keeping]:
        if not (rivals := [key for key in changes if _first_shared([key], file.varied_by(factor))]):
            continue
        notice = f"{keys.dotted(factor)} is set on the command line, so it is no longer varied"
        if factor[0] == "games" or any(key[0] != "games" for key in rivals):
            del file.factors[factor]
            notify(f"{notice}.")
        else:
            file.unvaried |= {(key[1], factor) for key in rivals}
            notify(f"{notice} in {rivals[0][1]}.")
    for name, settings in file.conditions.items():
        if shared := _first_shared(_keys_set(settings), changes):
            notify(f"{shared} is set on the command line, which overrides [conditions.{name}].")


def _check(settings: Settings, allowed: Sequence[str], place: str = "") -> None:
    for key, value in settings.items():
        if key[0] not in allowed:
            if key[0] in _STUDY_KEYS:
                raise InputError(f"{place}{key[0]} cannot be set here. {suggest(key[0], allowed)}")
            hint = f" A game's parameter is written params.{key[0]}." * (len(key) == 1 and "params" in allowed)
            raise InputError(f"{place}{key[0]} is an unknown key. {suggest(key[0], allowed)}{hint}")
        if len(key) <= _TABLE_DEPTHS.get(key[0], 0) and value != {}:
            example = f"[{key[0]}{'.NAME' * (_TABLE_DEPTHS[key[0]] - 1)}]"
            raise InputError(f"{place}{keys.dotted(key)} must be a table, as in {example}.")
        if key[0] in ("games", "agents") and key[2:]:
            inner = SETUP_KEYS if key[0] == "games" else keys.AGENT_KEYS
            _check({key[2:]: value}, inner, f"{place}{keys.dotted(key[:2])}.")


def _check_agents(file: StudyFile, study: str) -> None:
    """A mistyped name would otherwise make a new agent, and change nobody who plays."""
    varied = [key for factor in file.factors for key in file.varied_by(factor)]
    every = [*file.base, *(key for settings in file.conditions.values() for key in settings), *varied, *file.fixed]
    agents = [key[1:] for key in (key[2:] if key[0] == "games" else key for key in every) if key[:1] == ("agents",)]
    defined = [key[0] for key in agents if key[1:] == ("use",)]
    if stray := next((key[0] for key in agents if key and key[0] not in defined), None):
        hint = f" {suggest(stray, defined)}" if defined else ""
        raise InputError(f"{study}: agents.{stray} has no `use` to say which player it is.{hint}")
