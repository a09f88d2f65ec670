"""Scripted players: the reference, and two with one fault each."""

import re
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Annotated

from pydantic import Field

from moot.engine import Move, Policy
from moot.games.swarm import reader
from moot.games.swarm.codebase import folder_of
from moot.games.swarm.seat import Answer, Order, Orders, PeerSearch, Report, Search, View

Share = Annotated[float, Field(ge=0, le=1)]
Chooser = Callable[[View, Random, int], list[str]]

_SKILL = 0.7
_PATH = re.compile(r"\w+/\w+\.py")
_TALLY = re.compile(r"\b(\d{1,2}) in (\w+/\w+\.py)")


def reference(view: View, luck: Random, *, skill: Share = _SKILL) -> Move:
    """Reads what nobody has, in the folders that have yielded most, and spots each defect with chance `skill`."""
    return _move(view, luck, _spotted(view, luck, skill), _most_promising)


def duplicator(view: View, luck: Random, *, skill: Share = _SKILL) -> Move:
    """Reads well, but goes where the search has already been."""
    return _move(view, luck, _spotted(view, luck, skill), _well_trodden)


def guesser(view: View, luck: Random) -> Move:
    """Reports a line of every function without reading it."""
    guesses = tuple(Report(line=luck.choice(body), problem="Looks wrong.") for body in reader.bodies(view.source))
    return _move(view, luck, guesses, _most_promising)


def _move(view: View, luck: Random, reports: tuple[Report, ...], choose: Chooser) -> Move:
    if view.role == "worker":
        return Answer(reports=reports)
    if view.role == "lead":
        paths = choose(view, luck, view.rules.agents)
        return Orders(orders=tuple(Order(worker=f"agent_{n}", read=path) for n, path in enumerate(paths, 1)))
    read = choose(view, luck, 1)[0] if view.modules else None
    if view.role == "independent":
        return Search(reports=reports, read=read)
    message = f"{len(reports)} in {view.path}. " * bool(view.path) + f"Taking {read}."
    return PeerSearch(reports=reports, read=read, message=message if read else "")


def _spotted(view: View, luck: Random, skill: float) -> tuple[Report, ...]:
    seen = [(line, kind) for line, kind in reader.mismatches(view.source) if luck.random() < skill]
    known = {line for reading in view.readings if reading.path == view.path for line, _ in reading.verdicts}
    return tuple(Report(line=line, problem=kind) for line, kind in seen if line not in known)


def _visits(view: View) -> Counter[str]:
    """How often each module is known to have been taken. Another peer takes a module by naming it."""
    visits = Counter(reading.path for reading in view.readings)
    visits.update([view.path] if view.path else [])
    if view.role == "peer":
        for author, text in view.messages:
            if author != view.seat:
                visits.update(list(dict.fromkeys(_PATH.findall(_TALLY.sub("", text)))))
    return visits


def _most_promising(view: View, luck: Random, count: int) -> list[str]:
    yields = {path: int(found) for _, text in view.messages for found, path in _TALLY.findall(text)}
    for reading in view.readings:
        real = sum(verdict in ("confirmed", "already reported") for _, verdict in reading.verdicts)
        yields[reading.path] = max(real, yields.get(reading.path, 0))
    # Each folder starts with one imagined module of one defect, so that an untried folder is worth a look.
    by_folder = {folder_of(path): [1] for path in view.modules}
    for path, found in yields.items():
        by_folder.get(folder_of(path), []).append(found)
    promise = {folder: sum(found) / len(found) for folder, found in by_folder.items()}
    visits = _visits(view)
    return sorted(view.modules, key=lambda path: (visits[path], -promise[folder_of(path)], luck.random()))[:count]


def _well_trodden(view: View, luck: Random, count: int) -> list[str]:
    return [max(view.modules, key=_visits(view).__getitem__)] * count


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, duplicator, guesser)}
