"""A person in a seat, at the terminal."""

import json
import sys
from typing import Any

from moot.engine import Move, Turn
from moot.models.answers import Unusable
from moot.models.calls import schema_of
from moot.players.base import Decision, LiveTurn, PlayerFailure
from moot.players.python import legal_move
from moot.safety import printable


class HumanPlayer:
    """Blocks while it waits, so that two seats never ask at once and Ctrl-C interrupts the prompt."""

    async def decide(self, live: LiveTurn) -> Decision:
        turn = live.turn
        _show(f"\n{'─' * 20} {turn.seat}, step {live.step} {'─' * 20}\n{live.templates.prompt(turn)}\n")
        _show("Answer field by field. Enter keeps what is in brackets. Lists and records are JSON.")
        while True:
            try:
                return Decision(_ask_for_move(turn))
            except Unusable as problem:
                _show(f"That move cannot be used: {problem}\n")


def _ask_for_move(turn: Turn) -> Move:
    schema, fields = schema_of(turn.move_type), turn.passing.model_dump(mode="json")
    for name in sorted(fields, key=lambda name: name == "note"):
        field = schema["properties"][name]
        _show(f"{field.get('description', '')} {_example(field, schema)}".strip())
        if typed := _read(f"{name} [{json.dumps(fields[name])}]: "):
            fields[name] = typed if field.get("type") == "string" else _json_or_text(typed)
    return legal_move(fields, turn)


def _example(field: dict[str, Any], schema: dict[str, Any]) -> str:
    """The shape of a value, such as `[{"to": text, "value": integer}]`."""
    if "$ref" in field:
        return _example(schema["$defs"][field["$ref"].rpartition("/")[2]], schema)
    if "enum" in field:
        return " | ".join(map(json.dumps, field["enum"]))
    if "anyOf" in field:
        return " | ".join(_example(option, schema) for option in field["anyOf"])
    if "items" in field:
        return f"[{_example(field['items'], schema)}, ...]"
    if "properties" in field:
        return "{" + ", ".join(f'"{name}": {_example(f, schema)}' for name, f in field["properties"].items()) + "}"
    return '"text"' if field.get("type") == "string" else str(field.get("type", ""))


def _json_or_text(typed: str) -> Any:
    try:
        return json.loads(typed)
    except ValueError:
        return typed


def _show(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, file=sys.stderr, flush=True)


def _read(question: str) -> str:
    _show(question, end="")
    if not (line := sys.stdin.readline()):
        raise PlayerFailure("Input ended before the human's move was made.")
    return line.strip()
