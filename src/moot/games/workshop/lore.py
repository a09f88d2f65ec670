"""Names and descriptions, and the adventure that a team starts from."""

from dataclasses import dataclass
from itertools import product
from random import Random

from moot.games.workshop.entries import Kind, written

# fmt: off
_MOODS = (
    "amber", "ashen", "briny", "broken", "cold", "dusty", "gilded", "hollow", "iron", "misty", "mossy", "old",
    "painted", "quiet", "salt", "sunken",
)
_AREAS = ("abbey", "docks", "fen", "fort", "heath", "market", "mill", "mine", "orchard", "quarry", "tower", "wood")
_NOUNS: dict[Kind, tuple[str, ...]] = {
    "room": ("attic", "bridge", "cellar", "chapel", "forge", "gallery", "gate", "hall", "stair", "vault", "yard"),
    "item": ("bell", "chart", "coin", "flask", "horn", "lamp", "lens", "mask", "ring", "rope", "seal"),
    "quest": ("bargain", "debt", "errand", "favour", "oath", "promise", "riddle", "rite", "vigil", "wager"),
}
_DETAILS = (
    ("Bats", "Beggars", "Children", "Crows", "Guards", "Hunters", "Monks", "Moths", "Pilgrims", "Sailors", "Thieves"),
    ("avoid", "bless", "circle", "curse", "dread", "praise", "recall", "seek", "shun", "study", "watch"),
    ("autumn", "dawn", "dusk", "harvest", "midnight", "midsummer", "moonrise", "noon", "spring", "sunset", "winter"),
    ("apples", "brine", "cedar", "clover", "honey", "peat", "rain", "smoke", "tallow", "tar", "wine"),
    ("bees", "drums", "fiddles", "frogs", "geese", "hounds", "owls", "pipes", "waves", "winds", "wolves"),
)
# fmt: on


@dataclass(frozen=True, slots=True)
class InitialFiles:
    files: dict[str, str]
    start: str
    start_file: str
    described: bool


def invent(kind: Kind, tag: str, luck: Random, described: bool) -> tuple[str, str]:
    """A name, which the tag keeps apart from all others, and a description."""
    mood, noun = luck.choice(_MOODS), luck.choice(_NOUNS[kind])
    return f"{noun}_{tag}", f"The {mood} {noun}.{' ' + detail(luck) if described else ''}"


def detail(luck: Random) -> str:
    return "{} {} it each {}, smelling {} and hearing {}.".format(*map(luck.choice, _DETAILS))


def initial_files(areas: int, luck: Random, described: bool = False) -> InitialFiles:
    """A small adventure that works: a file for each area, joined to an earlier one, with an entry of each kind."""
    files: dict[str, str] = {}
    rooms: list[str] = []
    items: list[str] = []
    for n, (mood, area) in enumerate(luck.sample(list(product(_MOODS, _AREAS)), areas), 1):
        (room, sight), (item, look), (quest, story) = (invent(kind, str(n), luck, described) for kind in _NOUNS)
        items.append(item)
        lines = [
            f"# The {mood} {area}",
            written("room", room, exits=[luck.choice(rooms)] if rooms else [], text=sight),
            written("item", item, room=room, text=look),
            written("quest", quest, bring=[luck.choice(items)], to=room, text=story),
        ]
        rooms.append(room)
        files[f"{mood}_{area}.toml"] = "\n".join(lines) + "\n"
    return InitialFiles(files, rooms[0], next(iter(files)), described)
