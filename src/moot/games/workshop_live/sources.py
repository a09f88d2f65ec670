"""The texts that the game puts on machines."""

import json
from functools import cache
from pathlib import Path

_EXAMPLE = {
    "start": "porch",
    "rooms": {
        "porch": {"text": "A sagging porch.", "exits": {"north": "kitchen"}, "locks": {"north": "key"}},
        "kitchen": {"text": "It smells of soup.", "exits": {"south": "porch"}},
    },
    "items": {
        "pot": {"text": "A clay pot.", "place": "porch", "open": False, "fixed": True},
        "key": {"text": "A small key.", "place": "pot"},
        "medal": {"text": "First prize for soup.", "points": 5},
    },
    "people": {
        "cook": {"text": "She is busy.", "place": "kitchen", "says": "My key!", "wants": "key", "gives": "medal"}
    },
}
_SESSION = {
    "look": "[porch]\nA sagging porch.\nYou see: pot.\nExits: north.",
    "north": "It is locked.",
    "open pot": "Opened.",
    "examine pot": "A clay pot.\nIt holds: key.",
    "take key": "Taken.",
    "unlock north": "Unlocked.",
    "go north": "[kitchen]\nIt smells of soup.\nPeople: cook.\nExits: south.",
    "give key to cook": "cook gives you the medal.",
    "south": "[porch]\nA sagging porch.\nYou see: pot.\nExits: north.",
    "drop medal": "Dropped.\nYou have won!",
}


@cache
def source(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def first_commit(rooms: int) -> dict[str, str]:
    return {
        "SPEC.md": source("SPEC.md").replace("{rooms}", str(rooms)),
        "example/world.json": json.dumps(_EXAMPLE, indent=1) + "\n",
        "example/input.txt": "\n".join(_SESSION) + "\n",
        "example/output.txt": "\n".join(_SESSION.values()) + "\n",
    }
