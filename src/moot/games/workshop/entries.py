"""The format of the data files: TOML, with one room, item or quest on each line."""

import json
import tomllib
from functools import lru_cache
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from moot.errors import explain

Kind = Literal["room", "item", "quest"]


class _Fields(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str = Field(min_length=1)


class Room(_Fields):
    exits: tuple[str, ...] = ()
    key: str | None = None


class Item(_Fields):
    room: str


class Quest(_Fields):
    bring: tuple[str, ...] = Field(min_length=1)
    to: str


KINDS: dict[Kind, type[Room | Item | Quest]] = {"room": Room, "item": Item, "quest": Quest}


class Name(NamedTuple):
    kind: Kind
    name: str


class Entry(NamedTuple):
    id: Name
    fields: Room | Item | Quest
    needs: tuple[Name, ...]
    """The entries that it refers to."""


@lru_cache(maxsize=16_384)
def parse(line: str) -> Entry | str | None:
    """The line's entry, or why it is not one. Blank lines and comments are None."""
    try:
        table = tomllib.loads(line)
    except tomllib.TOMLDecodeError as error:
        return f"it is not TOML: {str(error).replace('line 1, ', '')}."
    if not table:
        return None
    kind = next((kind for kind in KINDS if isinstance(table.get(kind), dict) and len(table[kind]) == 1), None)
    if kind is None:
        return "it must be one room.NAME, item.NAME or quest.NAME."
    ((name, values),) = table[kind].items()
    try:
        fields = KINDS[kind].model_validate(values)
    except ValidationError as error:
        return explain(error, KINDS[kind])
    return Entry(Name(kind, name), fields, _needs(fields))


def written(kind: Kind, name: str, **fields: str | list[str]) -> str:
    """An entry as a line."""
    key = name if name.isascii() and name.isidentifier() else json.dumps(name, ensure_ascii=False)
    values = ", ".join(f"{field} = {json.dumps(value, ensure_ascii=False)}" for field, value in fields.items() if value)
    return f"{kind}.{key} = {{ {values} }}"


def _needs(fields: Room | Item | Quest) -> tuple[Name, ...]:
    match fields:
        case Room(exits=exits, key=key):
            return (*(Name("room", to) for to in exits), *([] if key is None else [Name("item", key)]))
        case Item(room=room):
            return (Name("room", room),)
        case Quest(bring=bring, to=to):
            return (Name("room", to), *(Name("item", item) for item in bring))
