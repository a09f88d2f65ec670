"""Dotted keys: one flat form for a study's settings, however they were written."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import tomlkit
from pydantic_core import to_jsonable_python

from moot.errors import InputError
from moot.safety import well_formed

Key = tuple[str, ...]
Settings = dict[Key, Any]

AGENT_KEYS = ("use", "persona", "settings")
_NAME_TABLES = (("models",), ("agents",), ("conditions",), ("expect",), ("questions",), ("published",))
_DEEPEST = 24


def flatten(table: Mapping[str, Any]) -> Settings:
    """Each value under its full key. A dotted key means the same quoted or not."""
    flat: Settings = {}
    for key, value in _leaves(table, ()):
        key = _rejoin_names(key)
        seat = _seat_key(key)
        if seat and len(key) > len(seat) and isinstance(flat.setdefault(seat, {}), dict):
            # A table of shares is one value, so a later one replaces it whole.
            flat[seat][".".join(key[len(seat) :])] = value
        elif key in flat or (seat and seat in flat):
            raise InputError(f"{dotted(key)} is given twice.")
        else:
            flat[key] = value
    return flat


def spread(key: Key, value: Any) -> Settings:
    """One setting or, if its value is a table, each of those in it, so that the table's other keys stand."""
    return flatten(nest({key: value})) if isinstance(value, dict) else {key: value}


def nest(settings: Settings) -> dict[str, Any]:
    """The settings as tables again. Where two overlap, the later wins."""
    tree: dict[str, Any] = {}
    for key, value in settings.items():
        table = tree
        for name in key[:-1]:
            table[name] = table = dict(table[name]) if isinstance(table.get(name), dict) else {}
        if value != {} or key[-1] not in table:
            table[key[-1]] = value
    return tree


def under(settings: Settings, *prefix: str) -> Settings:
    """The settings inside a table, with its name taken off their keys."""
    size = len(prefix)
    return {key[size:]: value for key, value in settings.items() if key[:size] == prefix and key[size:]}


def overlap(one: Key, other: Key) -> bool:
    """Whether the two keys can set the same thing. One that names no game is about every game."""
    if (one[0] == "games") != (other[0] == "games"):
        one, other = (key[2:] if key[0] == "games" else key for key in (one, other))
    return one[: len(other)] == other[: len(one)]


def dotted(key: Key) -> str:
    return ".".join(key)


def parse_assignment(option: str, text: str) -> tuple[Key, str]:
    """Split a command line's KEY=VALUE."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise InputError(f"{option} {text}: write it as KEY=VALUE, such as params.rounds=10.")
    if well_formed(text) != text:
        raise InputError(f"{option} {text} is not UTF-8 text.")
    parts = [part.strip().strip("\"'") for part in name.split(".")]
    return _rejoin_names(tuple(parts)), value.strip()


def assignments(settings: Mapping[str, Any]) -> list[str]:
    """Python values as a command line's KEY=VALUE."""
    return [f"{key}={_toml(key, value)}" for key, value in settings.items()]


def _toml(key: str, value: Any) -> str:
    # Inside an array, tables are written inline.
    array = tomlkit.array()
    try:
        array.append(to_jsonable_python(value, fallback=_plain))
    except ValueError as error:
        raise InputError(f"{key}: a study cannot hold {value!r} ({error}).") from None
    return array.as_string()[1:-1]


def _plain(value: Any) -> Any:
    """A range or a NumPy value as Python's own types."""
    return list(value) if isinstance(value, Iterable) else value.item() if hasattr(value, "item") else str(value)


def parse_value(text: str) -> Any:
    """The text as a TOML value, or else as it is."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def parse_levels(text: str) -> list[Any]:
    """Levels between commas, with or without brackets around them. Each is a TOML value, or else text."""
    listed = parse_value(f"[{text}]")
    if isinstance(listed, list):
        return listed[0] if len(listed) == 1 and isinstance(listed[0], list) else listed
    levels: list[str] = []
    for piece in (text[1:-1] if text.startswith("[") and text.endswith("]") else text).split(","):
        if levels and _is_open(levels[-1]):
            levels[-1] += f",{piece}"
        elif piece.strip():
            levels.append(piece.lstrip())
    return [parse_value(level.strip()) for level in levels]


def _is_open(level: str) -> bool:
    """Whether it starts a table, a list or a quotation, and has not ended it."""
    return level.startswith(tuple("{[\"'")) and parse_value(level) == level


def _leaves(table: Mapping[str, Any], prefix: Key) -> Iterator[tuple[Key, Any]]:
    if len(prefix) > _DEEPEST:
        raise InputError(f"{dotted(prefix[:3])} is nested more than {_DEEPEST} tables deep.")
    for name, value in table.items():
        is_name = prefix[-1:] in _NAME_TABLES and isinstance(value, dict)
        key = (*prefix, name) if is_name else (*prefix, *name.split("."))
        if isinstance(value, dict) and value:
            yield from _leaves(value, key)
        else:
            yield key, value


def _rejoin_names(key: Key) -> Key:
    """Models, agents and modules have dots in their names, as in models.openai:gpt-5.6-luna.input_price."""
    match key:
        case ("models", *model, field) if model[1:]:
            return ("models", ".".join(model), field)
        case ("vary", _, *_):
            return (key[0], *_rejoin_names(key[1:]))
        case ("games", name, more, *rest) if name.startswith("python:") and name.count(":") == 1:
            return _rejoin_names(("games", f"{name}.{more}", *rest))
        case ("conditions" | "games", _, _, *_):
            return (*key[:2], *_rejoin_names(key[2:]))
        case ("agents", name, more, *rest) if more not in AGENT_KEYS and set(rest) & set(AGENT_KEYS):
            return _rejoin_names(("agents", f"{name}.{more}", *rest))
        case ("players", seat, *player) if player:
            return ("players", seat, ".".join(player))
    return key


def _seat_key(key: Key) -> Key | None:
    """The key up to the seat's name, if it sets a seat's player."""
    start = 2 if key[0] == "conditions" else 0
    start += 2 if key[start : start + 1] == ("games",) else 0
    return key[: start + 2] if key[start : start + 1] == ("players",) and key[start + 1 :] else None
