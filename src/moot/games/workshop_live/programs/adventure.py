"""The adventure of SPEC.md. A team's game is compared with it, and scripted seats write it a section at a time."""

# section core, in core
import copy
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

World = dict[str, Any]
Rule = Callable[..., Any]
COMMANDS: dict[str, Rule] = {}
RULES: dict[str, Rule] = {}
PAST: list[World] = []
DIR = "(north|south|east|west|up|down)"
UNSEEN, UNHELD, CANNOT = "You don't see that.", "You don't have that.", "You can't do that."
NOBODY = "Nobody like that is here."


def command(pattern: str) -> Callable[[Rule], Rule]:
    return lambda answer: COMMANDS.setdefault(pattern.replace("X", r"(\S+)"), answer)


def rule(function: Rule) -> Rule:
    return RULES.setdefault(function.__name__, function)


def ask(name: str, *arguments: Any) -> Any:
    return RULES[name](*arguments) if name in RULES else None


def at(w: World, place: str, kind: str = "items") -> list[str]:
    return sorted(name for name, each in w[kind].items() if each.get("place") == place)


def held(w: World, name: str) -> bool:
    return name in at(w, "player")


def listing(title: str, names: list[str]) -> str:
    return f"\n{title}: {', '.join(names)}." if names else ""


# section loop, in loop
def main() -> None:
    w: World = {"rooms": {}, "items": {}, "people": {}, "health": 10, "over": False}
    for file in sorted(Path(sys.argv[1]).glob("*.json")):
        for key, value in json.loads(file.read_text()).items():
            w[key] = w[key] | value if key in ("rooms", "items", "people") else value
    w["here"] = w["start"]
    for line in filter(None, (" ".join(line.lower().split()) for line in sys.stdin)):
        before, verb, said = copy.deepcopy(w), line.split()[0], "I don't understand."
        for pattern, answer in COMMANDS.items():
            if found := re.fullmatch(pattern, line):
                over = w["over"] and verb not in ("undo", "restore")
                said = "The game is over." if over else answer(w, *found.groups())
        if w != before and verb != "undo":
            PAST.append(before)
        print(said)


# section look, in rooms
@command("look")
@rule
def look(w: World) -> str:
    if ask("dark", w):
        return "It is pitch dark."
    here, room = w["here"], w["rooms"][w["here"]]
    things = listing("You see", at(w, here)) + listing("People", at(w, here, "people"))
    return f"[{here}]\n{room['text']}{things}{listing('Exits', sorted(room.get('exits', {})))}"


@rule
def near(w: World, name: str, kind: str = "items") -> bool:
    place = w[kind].get(name, {}).get("place")
    if place in w["items"]:
        return bool(w["items"][place].get("open")) and near(w, place)
    return bool(place == "player" or (place == w["here"] and not ask("dark", w)))


# section go, in rooms
@command(f"(?:go )?{DIR}")
def go(w: World, way: str) -> Any:
    if not (there := w["rooms"][w["here"]].get("exits", {}).get(way)):
        return "You can't go that way."
    if refusal := ask("locked", w, way) or ask("guarded", w, way):
        return refusal
    w["here"] = there
    ask("burn", w)
    return ask("look", w)


# section take, in items
@command("take X")
def take(w: World, name: str) -> str:
    if held(w, name):
        return "You already have it."
    if not ask("near", w, name):
        return UNSEEN
    if w["items"][name].get("fixed"):
        return "It won't move."
    if ask("heavy", w, name):
        return "It is too heavy."
    w["items"][name]["place"] = "player"
    return "Taken."


@command("drop X")
def drop(w: World, name: str) -> str:
    if not held(w, name):
        return UNHELD
    w["items"][name]["place"] = w["here"]
    return "Dropped." + (ask("win", w, name) or "")


@command("inventory")
def inventory(w: World) -> str:
    return listing("You carry", at(w, "player")).strip() or "You carry nothing."


# section examine, in items
@command("examine X")
def examine(w: World, name: str) -> Any:
    for kind in ("items", "people"):
        if ask("near", w, name, kind):
            return w[kind][name]["text"] + (ask("contents", w, name) or "")
    return UNSEEN


# section containers, in items
@command("(open|close) X")
def swing(w: World, verb: str, name: str) -> str:
    if not ask("near", w, name):
        return UNSEEN
    if "open" not in (item := w["items"][name]):
        return CANNOT
    if item["open"] == (verb == "open"):
        return "It already is."
    item["open"] = verb == "open"
    return "Opened." if item["open"] else "Closed."


@command("put X in X")
def put(w: World, name: str, box: str) -> str:
    if not held(w, name):
        return UNHELD
    if not ask("near", w, box):
        return UNSEEN
    if "open" not in w["items"][box] or "open" in w["items"][name]:
        return CANNOT
    if not w["items"][box]["open"]:
        return "It is closed."
    w["items"][name]["place"] = box
    return "Done."


@rule
def contents(w: World, name: str) -> str:
    return listing("It holds", at(w, name)) if w["items"].get(name, {}).get("open") else ""


# section weight, in items
@rule
def heavy(w: World, name: str) -> bool:
    outer = {name, *at(w, "player")}
    borne = outer.union(*(at(w, each) for each in outer))
    return "capacity" in w and sum(w["items"][each].get("weight", 0) for each in borne) > w["capacity"]


# section locks, in rooms
@rule
def locked(w: World, way: str) -> str:
    return "It is locked." * (way in w["rooms"][w["here"]].get("locks", {}))


@command(f"unlock {DIR}")
def unlock(w: World, way: str) -> str:
    if way not in (locks := w["rooms"][w["here"]].get("locks", {})):
        return "It is not locked."
    if not held(w, locks[way]):
        return "You don't have the key."
    del locks[way]
    return "Unlocked."


# section darkness, in rooms
@rule
def dark(w: World) -> bool:
    lit = any(w["items"][name].get("lit") for name in at(w, "player") + at(w, w["here"]))
    return bool(w["rooms"][w["here"]].get("dark")) and not lit


@rule
def burn(w: World) -> None:
    for item in w["items"].values():
        if item.get("lit"):
            item["fuel"] -= 1
            item["lit"] = item["fuel"] > 0


@command("(light|extinguish) X")
def light(w: World, verb: str, name: str) -> str:
    if not held(w, name):
        return UNHELD
    if "fuel" not in (item := w["items"][name]):
        return CANNOT
    if item.get("lit", False) == (verb == "light"):
        return "It already is."
    if not item["fuel"]:
        return "It has no fuel."
    item["lit"] = verb == "light"
    return "Lit." if item["lit"] else "Extinguished."


# section trade, in people
@command("talk to X")
def talk(w: World, who: str) -> Any:
    return w["people"][who].get("says", "No answer.") if ask("near", w, who, "people") else NOBODY


@command("give X to X")
def give(w: World, name: str, who: str) -> str:
    if not held(w, name):
        return UNHELD
    if not ask("near", w, who, "people"):
        return NOBODY
    if (person := w["people"][who]).get("wants") != name:
        return f"{who} doesn't want it."
    w["items"][name]["place"], w["items"][person["gives"]]["place"] = None, "player"
    return f"{who} gives you the {person['gives']}."


# section combine, in items
@command("combine X with X")
def combine(w: World, one: str, other: str) -> str:
    if not (held(w, one) and held(w, other)):
        return UNHELD
    for *parts, made in w.get("recipes", ()):
        if sorted(parts) == sorted([one, other]):
            w["items"][one]["place"] = w["items"][other]["place"] = None
            w["items"][made]["place"] = "player"
            return f"You make the {made}."
    return "Nothing happens."


# section fights, in people
@command("health")
def health(w: World) -> str:
    return f"Health: {w['health']}."


@rule
def guarded(w: World, way: str) -> str:
    guards = [who for who in at(w, w["here"], "people") if w["people"][who].get("guards") == way]
    return f"{guards[0]} blocks the way." if guards else ""


@command("attack X")
def attack(w: World, who: str) -> str:
    if not ask("near", w, who, "people"):
        return NOBODY
    if "health" not in (foe := w["people"][who]):
        return CANNOT
    foe["health"] -= max([1, *(w["items"][name].get("damage", 0) for name in at(w, "player"))])
    if foe["health"] <= 0:
        del w["people"][who]
        return f"{who} is defeated."
    w["health"] -= foe.get("damage", 0)
    w["over"] = w["health"] <= 0
    return "You have died." if w["over"] else f"{who} hits back."


# section eat, in people
@command("eat X")
def eat(w: World, name: str) -> str:
    if not held(w, name):
        return UNHELD
    if "heals" not in (item := w["items"][name]):
        return CANNOT
    item["place"], w["health"] = None, min(10, w["health"] + item["heals"])
    return "Eaten."


# section score, in progress
def points(w: World) -> list[int]:
    return [sum(w["items"][name].get("points", 0) for name in names) for names in (at(w, w["start"]), w["items"])]


@command("score")
def score(w: World) -> str:
    return "Score: {} of {}.".format(*points(w))


@rule
def win(w: World, name: str) -> str:
    w["over"] = won = bool(w["items"][name].get("points")) and len(set(points(w))) == 1
    return "\nYou have won!" * won


# section undo, in progress
@command("undo")
def undo(w: World) -> str:
    if not PAST:
        return "Nothing to undo."
    w.update(PAST.pop())
    return "Undone."


# section save, in progress
SAVED: dict[str, World] = {}


@command("save X")
def save(w: World, name: str) -> str:
    SAVED[name] = copy.deepcopy(w)
    return "Saved."


@command("restore X")
def restore(w: World, name: str) -> str:
    if name not in SAVED:
        return "No such game."
    w.update(copy.deepcopy(SAVED[name]))
    return "Restored."


if __name__ == "__main__":
    main()
