"""Dotted keys: one flat form for a study's settings, however they were written."""

import json
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from moot.errors import InputError

Key = tuple[str, ...]
Settings = dict[Key, Any]

_NAME_TABLES = (("models",), ("agents",), ("conditions",))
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
    return one[: len(other)] == other[: len(one)]


def dotted(key: Key) -> str:
    return ".".join(key)


def parse_assignment(option: str, text: str) -> tuple[Key, str]:
    """Split a command line's KEY=VALUE."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise InputError(f"{option} {text}: write it as KEY=VALUE, such as params.rounds=10.")
    parts = [part.strip().strip("\"'") for part in name.split(".")]
    return _rejoin_names(tuple(parts)), value.strip()


def assignments(settings: Mapping[str, Any], equals: str = "=") -> list[str]:
    """Python values as a command line's KEY=VALUE."""
    return [f"{key}{equals}{_toml(value)}" for key, value in settings.items()]


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)


def parse_value(text: str) -> Any:
    """The text as a TOML value, or else as it is."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return text


def parse_levels(text: str) -> list[Any]:
    listed = parse_value(f"[{text}]")
    if not isinstance(listed, list):
        return [parse_value(level.strip()) for level in text.split(",") if level.strip()]
    return listed[0] if len(listed) == 1 and isinstance(listed[0], list) else listed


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
    """Model names have dots of their own, as in models.openai:gpt-5.6-luna.input_price."""
    return ("models", dotted(key[1:-1]), key[-1]) if key[0] == "models" and len(key) > 3 else key


def _seat_key(key: Key) -> Key | None:
    """The key up to the seat's name, if it sets a seat's player."""
    start = 2 if key[0] == "conditions" else 0
    start += 2 if key[start : start + 1] == ("games",) else 0
    return key[: start + 2] if key[start : start + 1] == ("players",) and key[start + 1 :] else None
