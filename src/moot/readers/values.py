"""Reads JSON of unknown shape. A field of the wrong type counts as absent, so no log can cause a traceback."""

import json
from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]

DEEPEST = 200
"""The most levels that a log's JSON may nest."""

DECODER = json.JSONDecoder(strict=False)


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def word(value: object) -> str:
    """A name or an id, which some writers give as a number."""
    if isinstance(value, str):
        return value.strip()
    return str(value) if type(value) is int else ""


def whole(value: object) -> int | None:
    """An integer, which OTLP and Who&When give as a string."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    digits = word(value)
    return int(digits) if digits.isdecimal() and len(digits) < 40 else None


def text(value: object) -> str:
    """A string as it is, and anything else as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def first(record: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of the keys that holds something."""
    for key in keys:
        if (value := record.get(key)) is not None and value not in ("", [], {}):
            return value
    return None


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def lookup(record: Json, dotted: str) -> Any:
    """The value at a dotted path, whether the dots stand in a key, between objects or inside encoded JSON."""
    if dotted in record:
        return record[dotted]
    for place, character in enumerate(dotted):
        inner = mapping(decoded(record.get(dotted[:place]))) if character == "." else None
        if inner and (found := lookup(inner, dotted[place + 1 :])) is not None:
            return found
    return None


def decoded(value: Any) -> Any:
    """The object or list that a string holds as JSON, encoded once or twice. Anything else is returned as it is."""
    inner = value
    for _ in range(2):
        if not isinstance(inner, str) or not inner.lstrip().startswith(("{", "[", '"')):
            break
        try:
            inner, source = DECODER.decode(inner), inner
        except (ValueError, RecursionError):
            break
        if too_deep(inner, source):
            return value
    return inner


def too_deep(value: object, source: str) -> bool:
    if source.count("[") + source.count("{") <= DEEPEST:
        return False
    level: list[Any] = [[value]]
    for _ in range(DEEPEST + 1):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return False
    return True
