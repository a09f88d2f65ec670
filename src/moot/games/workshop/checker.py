"""Loads the adventure, and walks it as a player would."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from moot.games.workshop.descriptions import Descriptions
from moot.games.workshop.entries import KINDS, Entry, Item, Kind, Name, Quest, Room, parse


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    line: int
    """From 1; 0 for what is missing."""
    kind: Literal["no start", "unreadable", "duplicate", "unresolved", "unreachable", "unsolvable", "undescribed"]
    detail: str


@dataclass(slots=True)
class CheckReport:
    problems: list[Problem] = field(default_factory=list)
    lines: int = 0
    """Lines that are meant as entries, whether their files load or not."""
    files_loaded: int = 0
    references: int = 0
    resolved: int = 0
    defined: Counter[Kind] = field(default_factory=Counter)
    working: Counter[Kind] = field(default_factory=Counter)
    reachable_rooms: int = 0
    solvable_quests: int = 0

    def size(self, target: int) -> float:
        return sum(min(1, self.working[kind] / target) for kind in KINDS) / len(KINDS)

    def quality(self, target: int) -> float:
        """Size, times the share of entries that work."""
        return self.size(target) * self.working.total() / self.lines if self.lines else 0


def check(files: Mapping[str, str], start: str, start_file: str, described: bool = False) -> CheckReport:
    result, descriptions = CheckReport(), Descriptions()
    entries: dict[Name, Entry] = {}
    places: dict[Name, tuple[str, int]] = {}
    for path, line, entry in _load(files, result):
        if entry.id in entries:
            detail = f"the {entry.id.kind} {entry.id.name} is already defined in {places[entry.id][0]}."
            result.problems.append(Problem(path, line, "duplicate", detail))
        else:
            entries[entry.id], places[entry.id] = entry, (path, line)

    reached = _walk(entries, Name("room", start))
    result.reachable_rooms = sum(name.kind == "room" for name in reached)
    has_start = Name("room", start) in entries
    if not has_start:
        result.problems.insert(0, Problem(start_file, 0, "no start", f"there is no room {start} to start in."))
    for name, entry in entries.items():
        missing = [need for need in entry.needs if need not in entries]
        is_quest = isinstance(entry.fields, Quest)
        beyond = [need for need in (entry.needs if is_quest else [name]) if need not in reached]
        result.defined[name.kind] += 1
        result.references += len(entry.needs)
        result.resolved += len(entry.needs) - len(missing)
        if not missing and not beyond:
            result.solvable_quests += is_quest
            if described and (why := descriptions.objection(f"the {' '.join(name)}", entry.fields.text)):
                result.problems.append(Problem(*places[name], "undescribed", f"the text of the {' '.join(name)} {why}"))
            else:
                result.working[name.kind] += 1
        elif not has_start:
            continue  # One cause is enough to report.
        elif missing:
            detail = f"the {name.kind} {name.name} refers to the {' '.join(missing[0])}, which does not exist."
            result.problems.append(Problem(*places[name], "unresolved", detail))
        else:
            detail = f"the player cannot get to the {' '.join(beyond[0])}."
            result.problems.append(Problem(*places[name], "unsolvable" if is_quest else "unreachable", detail))
    return result


def _load(files: Mapping[str, str], result: CheckReport) -> Iterator[tuple[str, int, Entry]]:
    """The entries of the files that load. One bad line keeps its whole file out."""
    for path in sorted(files):
        entries, errors = read(files[path])
        result.lines += len(entries) + len(errors)
        result.problems += [
            Problem(path, line, "unreadable", f"the file cannot load, as {why}") for line, why in errors
        ]
        if not errors:
            result.files_loaded += 1
            yield from ((path, line, entry) for line, entry in entries)


@lru_cache(maxsize=2048)
def read(text: str) -> tuple[list[tuple[int, Entry]], list[tuple[int, str]]]:
    """A file's entries and its bad lines, each with its line number."""
    parsed = list(enumerate(map(parse, text.splitlines()), 1))
    return [(n, each) for n, each in parsed if isinstance(each, Entry)], [
        (n, each) for n, each in parsed if isinstance(each, str)
    ]


def _walk(entries: Mapping[Name, Entry], start: Name) -> set[Name]:
    """The rooms that the player can enter, and the items that it can pick up."""
    leads_to: defaultdict[Name, list[Name]] = defaultdict(list)
    keys: dict[Name, Name] = {}
    for name, entry in entries.items():
        if isinstance(entry.fields, Item):
            leads_to[entry.needs[0]].append(name)
        elif isinstance(entry.fields, Room):
            for need in entry.needs:
                if need.kind == "item":
                    keys[name] = need
                else:
                    leads_to[name].append(need)
                    leads_to[need].append(name)
    reached: set[Name] = set()
    locked_by: defaultdict[Name, list[Name]] = defaultdict(list)
    ahead = [start]
    while ahead:
        name = ahead.pop()
        if name in reached or name not in entries:
            continue
        if name in keys and keys[name] not in reached:
            locked_by[keys[name]].append(name)
        else:
            reached.add(name)
            ahead += leads_to[name] + locked_by.pop(name, [])
    return reached
