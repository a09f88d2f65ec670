"""Reads a study file and the command line's changes to it."""

import re
import shlex
import tomllib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from moot import games
from moot.errors import InputError, suggest
from moot.study import checkup, keys
from moot.study.keys import Key, Settings
from moot.study.plan import level_text

LARGEST_FILE = 1 << 20
SETUP_KEYS = ("params", "players", "agents", "prompts")
"""What a condition or a factor may change."""
_STUDY_KEYS = ("game", "games", "seeds", "repeats", "vary", "conditions", "models", "expect", "checkup", *SETUP_KEYS)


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
    for assignment in varies:
        key, levels = keys.parse_assignment("--vary", assignment)
        _add_factor(file, key, to_jsonable_python(keys.parse_levels(levels)), "--vary ")
        file.overrides.append(f"--vary {shlex.quote(assignment)}")
    for assignment in sets:
        key, value = keys.parse_assignment("--set", assignment)
        _check_key(key, [name for name in _STUDY_KEYS if name not in ("vary", "conditions")], "--set ")
        changes = keys.flatten(keys.nest({key: to_jsonable_python(keys.parse_value(value))}))
        for varied in [factor for factor in file.factors if any(keys.overlap(factor, k) for k in changes)]:
            del file.factors[varied]
            notify(f"{keys.dotted(varied)} is set on the command line, so it is no longer varied.")
        file.fixed |= changes
        file.overrides.append(f"--set {shlex.quote(assignment)}")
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
    for key, value in flat.items():
        _check_key(key, _STUDY_KEYS)
        if key[0] in ("vary", "conditions") and len(key) <= (key[0] == "conditions") + 1 and value != {}:
            raise InputError(f"{keys.dotted(key)} must be a table, such as [vary] or [conditions.plain].")
    base = {key: value for key, value in flat.items() if key[0] not in ("vary", "conditions")}
    names = dict.fromkeys(key[0] for key in keys.under(flat, "conditions"))
    file = StudyFile(path.stem, path, text, base, {name: keys.under(flat, "conditions", name) for name in names}, {})
    for key, levels in keys.under(flat, "vary").items():
        _add_factor(file, key, levels, "vary.")
    for name, settings in file.conditions.items():
        for key in settings:
            _check_key(key, (*SETUP_KEYS, "games"), f"conditions.{name}.")
            if any(keys.overlap(key, factor) for factor in file.factors):
                raise InputError(f"{keys.dotted(key)} is in both [conditions.{name}] and [vary]. Keep one.")
    return file


def _add_factor(file: StudyFile, key: Key, levels: Any, place: str) -> None:
    _check_key(key, (*SETUP_KEYS, "games"), place)
    if not isinstance(levels, list) or not levels:
        raise InputError(f"{place}{keys.dotted(key)} must list its levels, the baseline first.")
    if len({level_text(level) for level in levels}) < len(levels):
        raise InputError(f"{place}{keys.dotted(key)} has a level twice.")
    file.factors[key] = levels


def _check_key(key: Key, allowed: Sequence[str], place: str = "") -> None:
    if key[0] not in allowed:
        problem = "cannot be set here" if key[0] in _STUDY_KEYS else "is an unknown key"
        raise InputError(f"{place}{key[0]} {problem}. {suggest(key[0], allowed)}")
    if key[0] == "games" and len(key) > 2:
        _check_key(key[2:], SETUP_KEYS, f"{place}games.{key[1]}.")
