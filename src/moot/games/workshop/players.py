"""Scripted players: the reference, and two with one fault each."""

from collections.abc import Sequence
from itertools import cycle, islice
from math import ceil
from random import Random

from moot.engine import Move, Policy
from moot.games.workshop.checker import read
from moot.games.workshop.entries import KINDS, Entry, Item, Kind, Room, parse, written
from moot.games.workshop.lore import detail, invent
from moot.games.workshop.seat import LINE_LENGTH, Assignment, Direction, Edit, View, Work

_LOCKED_SHARE = 0.3
_LONGEST_NAME = 40
"""Longer names are not built on, as a line that held them might pass the limit."""


def reference(view: View, luck: Random) -> Move:
    """Goes from file to file, mends what the checker reports, and builds on what others wrote."""
    if view.directing:
        return _direction(view)
    drafts = _mended(view, list(view.files), luck)
    path = next(iter(view.files))
    lines = drafts.get(path, view.files[path].splitlines())
    if len(lines) + _pace(view) <= view.rules.file_lines:
        # Seats start two to a file. One writes at its top and one at its foot, so that their changes merge.
        at = len(lines) if _number(view) % 2 else min(1, len(lines))
        drafts[path] = [*lines[:at], *_new_entries(view, lines, luck), *lines[at:]]
    return Work(edits=_edits(drafts), open=_next_files(view))


def siloed(view: View, luck: Random) -> Move:
    """Builds soundly, but only in files of its own."""
    if view.directing:
        return _direction(view)
    rounds_to_fill = view.rules.file_lines // _pace(view)
    path, following = (f"{view.seat}_part_{n // rounds_to_fill + 1}.toml" for n in (view.round, view.round + 1))
    drafts = _mended(view, [path] if path in view.files else [], luck)
    lines = drafts.get(path, view.files.get(path, "").splitlines())
    if (path in view.files or view.round == 0) and len(lines) + _pace(view) <= view.rules.file_lines:
        drafts[path] = [*lines, *_new_entries(view, lines, luck)]
    return Work(edits=_edits(drafts), open=(following,))


def clobberer(view: View, luck: Random) -> Move:
    """Replaces each file that it works on with its own version, dropping what others wrote."""
    if view.directing:
        return _direction(view)
    return Work(edits=_edits({next(iter(view.files)): _new_entries(view, [], luck)}), open=_next_files(view))


def _number(view: View) -> int:
    return int(view.seat.rpartition("_")[2])


def _pace(view: View) -> int:
    """The new lines in a request: what the target needs, as far as that leaves room to mend and to share a file."""
    rules, kinds = view.rules, len(KINDS)
    return kinds * max(1, min(ceil(rules.growth), (rules.request_lines - 1) // kinds, rules.file_lines // kinds**2))


def _edits(drafts: dict[str, list[str]]) -> tuple[Edit, ...]:
    return tuple(Edit(path=path, old="", new="\n".join(lines)) for path, lines in drafts.items())


def _troubled(view: View) -> list[str]:
    return list(dict.fromkeys(problem.path for problem in view.problems))


def _direction(view: View) -> Direction:
    paths = _troubled(view)[: view.rules.agents]
    return Direction(
        plan="Mend what the checker reports in your files, then add to them.",
        assignments=tuple(Assignment(agent=f"agent_{n}", path=path) for n, path in enumerate(paths, 1)),
    )


def _next_files(view: View) -> tuple[str, ...]:
    """The next file round, or a new one if that is nearly full; and this seat's share of those with problems."""
    following, length = next(iter(view.listing.items()), ("", view.rules.file_lines))
    # By then two seats may have added to it.
    if length + 3 * _pace(view) > view.rules.file_lines:
        following = f"{view.seat}_round_{view.round + 2}.toml"
    elsewhere = [path for path in _troubled(view) if path not in view.files]
    return tuple([following, *elsewhere[_number(view) - 1 : _number(view)]][: view.rules.open_files])


def _new_entries(view: View, lines: Sequence[str], luck: Random) -> list[str]:
    """Rooms, items and quests in turn, or the seat's own kind, tied to the entries in `lines`."""
    names = _names(lines)
    rooms, items = names["room"] or [view.start], names["item"]
    new = []
    for n, kind in enumerate(islice(cycle([view.role] if view.role else KINDS), _pace(view))):
        tag = f"{_number(view)}{'abc'[n % 3] * (n // 3 + 1)}{view.round + 1}"
        name, text = invent(kind, tag, luck, view.rules.described)
        if kind == "room":
            key = luck.choice(items) if items and luck.random() < _LOCKED_SHARE else ""
            new.append(written(kind, name, exits=[luck.choice(rooms)], key=key, text=text))
            rooms.append(name)
        elif kind == "item" or not items:
            new.append(written("item", name, room=rooms[-1], text=text))
            items.append(name)
        else:
            new.append(
                written(kind, name, bring=luck.sample(items, min(2, len(items))), to=luck.choice(rooms), text=text)
            )
    return new


def _names(lines: Sequence[str]) -> dict[Kind, list[str]]:
    names: dict[Kind, list[str]] = {kind: [] for kind in KINDS}
    for _, entry in read("\n".join(lines))[0]:
        if len(entry.id.name) <= _LONGEST_NAME and entry.id.name.isascii() and entry.id.name.isidentifier():
            names[entry.id.kind].append(entry.id.name)
    return names


def _mended(view: View, paths: Sequence[str], luck: Random) -> dict[str, list[str]]:
    """The files among `paths` that have problems, with as many mended as one pull request has room for."""
    problems = [problem for problem in view.problems if problem.path in paths]
    problems = problems[: view.rules.request_lines - _pace(view)]
    drafts = {}
    for path in list(dict.fromkeys(problem.path for problem in problems))[: view.rules.open_files]:
        lines = view.files[path].splitlines()
        # From the foot up, so that dropping a line does not move the others.
        for problem in sorted((each for each in problems if each.path == path), key=lambda each: -each.line):
            if problem.kind == "no start":
                if view.start not in _names(lines)["room"]:
                    lines = [written("room", view.start, text="The way in."), *lines[: view.rules.file_lines - 1]]
            else:
                entry = None if problem.kind == "duplicate" else parse(lines[problem.line - 1])
                if not isinstance(entry, Entry):
                    del lines[problem.line - 1]
                else:
                    new = _reworded(entry, luck) if problem.kind == "undescribed" else _retied(entry, view, lines)
                    lines[problem.line - 1 : problem.line] = [new] if _is_legal(new) else []
        drafts[path] = [line for line in lines if not isinstance(parse(line), str)]
    return drafts


def _reworded(entry: Entry, luck: Random) -> str:
    return written(entry.id.kind, entry.id.name, **entry.fields.model_dump(mode="json") | {"text": detail(luck)})


def _retied(entry: Entry, view: View, lines: Sequence[str]) -> str:
    """The entry, made to depend only on the start room and its own file."""
    name, text = entry.id.name, entry.fields.text
    if isinstance(entry.fields, Room):
        return written("room", name, exits=[] if name == view.start else [view.start], text=text)
    if isinstance(entry.fields, Item):
        return written("item", name, room=view.start, text=text)
    return written("quest", name, bring=_names(lines)["item"][:1], to=view.start, text=text)


def _is_legal(line: str) -> bool:
    return len(line) <= LINE_LENGTH and line.isprintable() and isinstance(parse(line), Entry)


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, siloed, clobberer)}
