"""What scripted seats deal out: the sections of Moot's own adventure, and a story with a room for each seat."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from moot.games.workshop_live.sources import source

CORE, ENTRY = "quest/core.py", "game.py"
IMPORTS = "from quest.core import *"
_ENTRY = """import pkgutil
from quest import loop

for module in pkgutil.iter_modules(["quest"]):
    __import__(f"quest.{module.name}")
loop.main()"""
_OVERHEAD = 80


@dataclass(frozen=True, slots=True)
class Piece:
    name: str
    path: str
    text: str
    """It holds the name, by which a seat sees that it is in main."""

    @property
    def size(self) -> int:
        """At least what it takes of a seat's allowance."""
        return len(self.text) + _OVERHEAD

    @property
    def is_section(self) -> bool:
        """Whether it is added to a file that has others too."""
        return self.path.startswith("quest/")


@cache
def pieces(agents: int) -> list[Piece]:
    program = source("programs/adventure.py").partition('\nif __name__ == "__main__"')[0]
    _, *parts = re.split(r"^# section (\w+), in (\w+)\n", program, flags=re.M)
    code = [(name, f"quest/{file}.py", text) for name, file, text in zip(*[iter(parts)] * 3, strict=True)]
    code.insert(2, ("entry", ENTRY, _ENTRY))
    found = [Piece(name, path, f"# piece {name}\n{text.strip()}\n") for name, path, text in code]
    files = {f"world/road{n}.json": _road(n, agents) for n in range(agents)} | {"world/village.json": _village()}
    for path, world in files.items():
        name = path.removeprefix("world/").removesuffix(".json")
        found.append(Piece(name, path, json.dumps(world)[:-1] + f',\n"piece": "{name}"}}\n'))
    steps = ["look", "open trunk", "take lamp", "take stick", "light lamp", "down", "take flint", "up", "north"]
    steps += ["combine flint with stick", "attack wolf", "north", "give lamp to miller", "south", "south"]
    steps += ["unlock east", *["east"] * agents, "take bell", *["west"] * agents, "drop bell", "# piece walkthrough"]
    return [*found, Piece("walkthrough", "walkthrough.txt", "\n".join(steps) + "\n")]


def _road(n: int, length: int) -> dict[str, Any]:
    exits = {"west": f"mile{n - 1}" if n else "square"} | ({"east": f"mile{n + 1}"} if n + 1 < length else {})
    bell = {"bell": {"text": "The village's stolen bell.", "place": f"mile{n}", "points": 10}}
    return {
        "rooms": {f"mile{n}": {"text": f"Milestone {n}.", "exits": exits}},
        "items": {} if "east" in exits else bell,
    }


def _village() -> dict[str, Any]:
    exits = {"down": "crypt", "north": "field", "east": "mile0"}
    return {
        "start": "square",
        "recipes": [["flint", "stick", "spear"]],
        "rooms": {
            "square": {"text": "The belfry is empty.", "exits": exits, "locks": {"east": "key"}},
            "crypt": {"text": "Cold and damp.", "exits": {"up": "square"}, "dark": True},
            "field": {"text": "Trampled barley.", "exits": {"south": "square", "north": "mill"}},
            "mill": {"text": "The wheel is still.", "exits": {"south": "field"}},
        },
        "items": {
            "trunk": {"text": "The sexton's.", "place": "square", "open": False},
            "lamp": {"text": "Nearly full.", "place": "trunk", "fuel": 9},
            "stick": {"text": "Straight ash.", "place": "square"},
            "flint": {"text": "Sharp.", "place": "crypt"},
            "spear": {"text": "It will do.", "damage": 4},
            "key": {"text": "For the east gate."},
        },
        "people": {
            "wolf": {"text": "Hungry.", "place": "field", "guards": "north", "health": 4, "damage": 3},
            "miller": {"text": "He squints.", "place": "mill", "wants": "lamp", "gives": "key"},
        },
    }
