"""The hidden suite: for each feature, worlds with names drawn by the seed, and commands to play in them."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

from moot.engine import Chance

STORY = "story"
_STORY_SHOWS = ("Opened.", "Unlocked.", "Lit.", " gives you the ", "You make the ", " is defeated.", "You have won!")
_WANDERING = 60


@dataclass(frozen=True)
class Feature:
    """A word after $ is a name, which each case draws anew."""

    needs: tuple[str, ...]
    commands: str
    rooms: Mapping[str, Any] = field(default_factory=dict)
    items: Mapping[str, Any] = field(default_factory=dict)
    people: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)


FEATURES = {
    "look": Feature(
        (),
        "look;  LOOK ; ; $nonsense; look look",
        rooms={"$hall": {"exits": {"north": "$yard", "east": "$shed"}}, "$yard": {"exits": {"south": "$hall"}}}
        | {"$shed": {"exits": {"west": "$hall"}}},
        items={"$coin": {"place": "$hall"}, "$statue": {"place": "$hall", "fixed": True}, "$rope": {"place": "$yard"}},
        people={"$cook": {"place": "$hall"}},
    ),
    "go": Feature(("look",), "go north; north; go  South; east; go $yard; up; west; look"),
    "take": Feature(
        ("go",),
        "inventory; take $rope; take $statue; take $cook; take $coin; take $coin; look; north; take $rope; inventory; "
        "drop $coin; drop $coin; look; south; drop $rope; inventory",
    ),
    "examine": Feature(
        ("take",), "examine $cook; examine $rope; take $coin; north; examine $coin; examine $statue; examine $rope"
    ),
    "containers": Feature(
        ("examine",),
        "take $ring; examine $chest; open $coin; open $cook; close $chest; take $coin; put $coin in $chest; "
        "open $chest; examine $chest; put $coin in $statue; put $coin in $chest; examine $chest; look; take $ring; "
        "take $sack; put $sack in $chest; put $ring in $sack; inventory; north; put $ring in $chest; drop $ring; "
        "close $sack; take $ring; open $sack; take $ring; examine $sack; south",
        items={"$chest": {"place": "$hall", "open": False, "fixed": True}, "$ring": {"place": "$chest"}}
        | {"$sack": {"place": "$hall", "open": True}},
    ),
    "weight": Feature(
        ("containers",),
        "take $anvil; take $brick; put $anvil in $sack; take $brick; take $sack; drop $brick; take $sack; "
        "take $anvil; put $anvil in $sack; close $sack; take $brick; take $tile; inventory; drop $sack; take $brick",
        items={"$anvil": {"place": "$hall", "weight": 6}, "$brick": {"place": "$hall", "weight": 5}}
        | {"$tile": {"place": "$hall", "weight": 4}},
        settings={"capacity": 10},
    ),
    "locks": Feature(
        ("take",),
        "west; unlock west; unlock north; east; take $key; west; west; unlock west; unlock west; drop $key; west; east",
        rooms={"$hall": {"exits": {"west": "$vault"}, "locks": {"west": "$key"}}}
        | {"$vault": {"exits": {"east": "$hall"}}},
        items={"$key": {"place": "$shed"}},
    ),
    "darkness": Feature(
        ("examine",),
        "light $lamp; take $lamp; take $coin; light $coin; extinguish $lamp; down; take $gem; examine $coin; "
        "examine $hermit; light $lamp; light $lamp; look; drop $lamp; take $gem; take $lamp; extinguish $lamp; look; "
        "light $lamp; up; down; up; down; light $lamp; drop $gem; take $gem; up",
        rooms={"$hall": {"exits": {"down": "$cellar"}}, "$cellar": {"exits": {"up": "$hall"}, "dark": True}},
        items={"$lamp": {"place": "$hall", "fuel": 4}, "$gem": {"place": "$cellar"}},
        people={"$hermit": {"place": "$cellar"}},
    ),
    "trade": Feature(
        ("take",),
        "talk to $cook; talk to $smith; give $coin to $smith; take $coin; give $coin to $cook; give $coin to $smith; "
        "east; talk to $smith; give $coin to $smith; give $coin to $smith; inventory; drop $blade; look; west",
        items={"$blade": {"damage": 3}},
        people={"$smith": {"place": "$shed", "says": "Bring me the $coin.", "wants": "$coin", "gives": "$blade"}},
    ),
    "combine": Feature(
        ("trade",),
        "take $coin; north; combine $coin with $rope; take $rope; combine $coin with $rope; south; east; "
        "give $coin to $smith; combine $rope with $rope; combine $rope with $blade; inventory; west; look",
        items={"$flail": {"damage": 5}},
        settings={"recipes": [["$blade", "$rope", "$flail"]]},
    ),
    "fights": Feature(
        ("trade",),
        "health; attack $cook; attack $troll; take $coin; north; north; attack $troll; health; south; east; "
        "give $coin to $smith; west; north; attack $troll; attack $troll; look; north; health; attack $dragon; "
        "attack $dragon; look; health",
        rooms={"$yard": {"exits": {"north": "$lair"}}, "$lair": {"exits": {"south": "$yard"}}},
        people={"$troll": {"place": "$yard", "guards": "north", "health": 7, "damage": 2}}
        | {"$dragon": {"place": "$lair", "health": 50, "damage": 3}},
    ),
    "eat": Feature(
        ("fights",),
        "eat $bread; take $bread; take $pear; take $coin; eat $coin; north; attack $troll; attack $troll; "
        "eat $bread; health; eat $bread; eat $pear; health; inventory; south",
        items={"$bread": {"place": "$hall", "heals": 3}, "$pear": {"place": "$hall", "heals": 5}},
    ),
    "score": Feature(
        ("locks", "containers"),
        "score; east; take $key; take $cup; west; put $cup in $sack; score; take $cup; drop $cup; score; "
        "unlock west; west; take $crown; drop $crown; take $crown; east; score; drop $crown; score; $nonsense",
        items={"$cup": {"place": "$shed", "points": 3}, "$crown": {"place": "$vault", "points": 8}},
    ),
    "undo": Feature(
        ("darkness", "fights"),
        "undo; take $lamp; light $lamp; look; take $statue; undo; down; undo; light $lamp; north; north; "
        "attack $troll; undo; health; attack $troll; attack $troll; attack $troll; attack $troll; attack $troll; "
        "look; undo; health; undo; undo; undo; undo; undo; look; down; up; down; undo; undo; undo; inventory",
    ),
    "save": Feature(
        ("undo", "score"),
        "restore $one; east; take $key; take $cup; west; save $one; drop $cup; unlock west; west; take $crown; "
        "save $two; east; drop $crown; save $one; restore $one; west; score; undo; look; restore $two; inventory; "
        "drop $crown; restore $two; inventory; restore $one; inventory",
    ),
}


def with_needs(name: str) -> list[str]:
    """The feature and all that it depends on."""
    return list(dict.fromkeys([*(each for need in FEATURES[name].needs for each in with_needs(need)), name]))


def cases(chance: Chance) -> dict[str, tuple[str, str]]:
    """A world and its commands, by `FEATURE.N`. One case is as written, and one wanders off from halfway."""
    found = {}
    for name in FEATURES:
        luck, features = chance.stream("suite", name), [FEATURES[each] for each in with_needs(name)]
        own, pool = features[-1].commands.split("; "), [c for each in features for c in each.commands.split("; ")]
        wandering = own[: len(own) // 2] + luck.choices(pool + 2 * own, k=_WANDERING) + own
        for n, commands in enumerate((own, wandering)):
            world, lines = _named([json.dumps(_world(features)), "\n".join(commands) + "\n"], luck)
            found[f"{name}.{n}"] = (world, lines)
    return found


def marks(shown: Mapping[str, str], expected: Mapping[str, str]) -> dict[str, float]:
    """Each feature's share of cases in which a game printed what it should."""
    return {name: sum(shown.get(f"{name}.{n}") == expected[f"{name}.{n}"] for n in (0, 1)) / 2 for name in FEATURES}


def is_whole_story(lines: list[str], rooms: int) -> bool:
    seen = {line for line in lines if re.fullmatch(r"\[\S+\]", line)}
    return len(seen) >= rooms and all(any(shows in line for line in lines) for shows in _STORY_SHOWS)


def _world(features: list[Feature]) -> dict[str, Any]:
    world: dict[str, Any] = {"start": "$hall", "rooms": {}, "items": {}, "people": {}}
    for feature in features:
        world |= feature.settings
        for kind in ("rooms", "items", "people"):
            for name, fields in getattr(feature, kind).items():
                entry = world[kind].setdefault(name, {"text": f"It looks {name}ish."})
                entry |= {key: entry[key] | value if key in entry else value for key, value in fields.items()}
    return world


def _named(texts: list[str], luck: Random) -> Iterator[str]:
    keys = sorted(set(re.findall(r"\$\w+", " ".join(texts))))
    syllables = [first + second for first in "bdfgklmprvz" for second in "aeiou"]
    starts = luck.sample([one + other for one in syllables for other in syllables], len(keys))
    names = {key: start + "x" for key, start in zip(keys, starts, strict=True)}
    return (re.sub(r"\$\w+", lambda found: names[found[0]], text) for text in texts)
