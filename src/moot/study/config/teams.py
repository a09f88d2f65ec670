"""What a team is called in results."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from moot.engine import Game
from moot.study.config.plan import level_text


def team_name(players: Mapping[str, Any], game: Game[Any]) -> str:
    """Who plays most seats, and then each seat that differs. `players` is a study's table of that name."""
    named = {seat: name for seat, name in players.items() if seat != "all"}
    everyone = players.get("all", "reference")
    seats_join_later = type(game).has_seat is not Game.has_seat
    if named and named.keys() >= set(game.seats()) and not seats_join_later:
        ((everyone, seats),) = Counter(named.values()).most_common(1)
        if seats == 1 and len(named) > 1:
            return _all_different({seat: named[seat] for seat in game.seats()})
    return " + ".join([level_text(everyone), *(f"{seat}={name}" for seat, name in named.items() if name != everyone)])


def _all_different(players: Mapping[str, str]) -> str:
    """More than two are listed in the order of their seats, with a provider that they share given once."""
    if len(players) == 2:
        return " + ".join(f"{seat}={name}" for seat, name in players.items())
    first, *others = players.values()
    provider = first.partition(":")[0] + ":"
    shared = all(name.startswith(provider) for name in players.values())
    return " + ".join([first, *(name.removeprefix(provider) if shared else name for name in others)])
