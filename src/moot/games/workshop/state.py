"""The state of a workshop episode: the repository, and each seat's open file and last result."""

import re
from bisect import bisect
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from moot.errors import suggest
from moot.games.workshop.checker import CheckReport, check
from moot.games.workshop.entries import KINDS, Kind
from moot.games.workshop.lore import InitialFiles
from moot.games.workshop.params import Params
from moot.games.workshop.repository import BadEdit, Repository, added, branch
from moot.games.workshop.seat import CEO, LINE_LENGTH, Direction, MergeResult, View, Work

_PATH = re.compile(r"[a-z0-9_]{1,40}\.toml")
_PLAN_LENGTH = 1000
_MOST_EDITS = 50


@dataclass(slots=True)
class SeatState:
    role: Kind | None
    chosen: tuple[str, ...]
    result: MergeResult | None = None
    note: str = ""


@dataclass
class Snapshot:
    """Main as a round began. The checker runs on it only when a view or metric needs it."""

    files: dict[str, str]
    founding: InitialFiles

    @cached_property
    def checked(self) -> CheckReport:
        return check(self.files, self.founding.start, self.founding.start_file, self.founding.described)


class WorkshopState:
    def __init__(self, params: Params, seats: list[str], founding: InitialFiles) -> None:
        self.params, self.founding = params, founding
        self.repository = Repository(founding.files)
        self.snapshots = [Snapshot(self.repository.files, founding)]
        self.messages: deque[tuple[str, str]] = deque(maxlen=params.listed)
        self.plan = ""
        self.assigned: dict[str, str] = {}
        paths, kinds = sorted(founding.files), list(KINDS)
        self.seat_states = {
            seat: SeatState(kinds[n % len(kinds)] if params.organisation == "roles" else None, (paths[n // 2],))
            for n, seat in enumerate(seats)
        }

    @property
    def main(self) -> Snapshot:
        return self.snapshots[-1]

    def view(self, seat: str, directing: bool = False) -> View:
        me, files, checked, listed = (
            self.seat_states[seat],
            self.main.files,
            self.main.checked,
            self.params.listed,
        )
        opened = [] if directing else self._open(seat)
        paths = sorted(files)
        after = bisect(paths, me.chosen[0])
        return View(
            seat=seat,
            rules=self.params,
            round=len(self.snapshots) - 1,
            role=me.role,
            directing=directing,
            start=self.founding.start,
            working={kind: checked.working[kind] for kind in KINDS},
            problem_count=len(checked.problems),
            problems=sorted(checked.problems, key=lambda problem: problem.path not in opened)[:listed],
            file_count=len(paths),
            listing={path: files[path].count("\n") for path in (paths[after:] + paths[:after])[:listed]},
            files={path: files.get(path, "") for path in opened},
            plan=self.plan,
            assigned=self.assigned.get(seat),
            result=None if directing else me.result,
            messages=tuple(self.messages),
            note=me.note,
        )

    def objection(self, seat: str, move: Work) -> str | None:
        if len(move.open) > self.params.open_files:
            return f"you can open at most {self.params.open_files} files."
        if len(move.message) > LINE_LENGTH:
            return f"your message has {len(move.message)} characters, and the most allowed is {LINE_LENGTH}."
        if len(move.edits) > _MOST_EDITS:
            return f"a pull request can hold at most {_MOST_EDITS} edits."
        if reason := _bad_path([*move.open, *(edit.path for edit in move.edits)]):
            return reason
        for edit in move.edits:
            if edit.path in self.main.files and edit.path not in self._open(seat):
                return f"{edit.path} exists and you do not have it open. Drop this edit; `open` it for next round."
        try:
            return self._beyond_limits(branch(self.main.files, move.edits))
        except BadEdit as error:
            return str(error)

    def objection_to_direction(self, move: Direction) -> str | None:
        if len(move.plan) > _PLAN_LENGTH:
            return f"your plan has {len(move.plan)} characters, and the most allowed is {_PLAN_LENGTH}."
        for each in move.assignments:
            if each.agent not in self.seat_states:
                return f"'{each.agent}' is not an agent's name. {suggest(each.agent[:80], self.seat_states)}"
        if len({each.agent for each in move.assignments}) < len(move.assignments):
            return "give each agent at most one assignment."
        return _bad_path(each.path for each in move.assignments)

    def direct(self, move: Direction) -> None:
        self.seat_states[CEO].note = move.note
        self.plan, self.assigned = move.plan, {each.agent: each.path for each in move.assignments}

    def act(self, seat: str, move: Work) -> None:
        me, base = self.seat_states[seat], self.main.files
        changed = branch(base, move.edits)
        me.result = self.repository.pull(seat, base, changed) if changed else None
        me.chosen, me.note = move.open or me.chosen, move.note
        if move.message.strip():
            self.messages.append((seat, move.message))

    def close_round(self) -> None:
        self.snapshots.append(Snapshot(self.repository.files, self.founding))
        self.plan, self.assigned = "", {}

    def _open(self, seat: str) -> list[str]:
        me = self.seat_states[seat]
        assigned = [self.assigned[seat]] if seat in self.assigned else []
        return list(dict.fromkeys([*me.chosen, *assigned, *(me.result.conflicts if me.result else ())]))

    def _beyond_limits(self, changed: dict[str, str]) -> str | None:
        params, new_lines = self.params, 0
        if len(changed) > params.open_files + 1:
            return f"a pull request can change at most {params.open_files + 1} files."
        for path, text in changed.items():
            before = self.main.files.get(path, "")
            if text.count("\n") > max(params.file_lines, before.count("\n")):
                return f"{path} would have more than {params.file_lines} lines."
            if not all(len(line) <= LINE_LENGTH and line.isprintable() for line in text.split("\n")):
                return f"each line of {path} must have at most {LINE_LENGTH} characters, all printable (no tabs)."
            new_lines += len(added(before, text))
        if new_lines > params.request_lines:
            return f"your pull request adds or changes {new_lines} lines; the most allowed is {params.request_lines}."
        return None


def _bad_path(paths: Iterable[str]) -> str | None:
    if (path := next((path for path in paths if not _PATH.fullmatch(path)), None)) is None:
        return None
    return f"{path[:60]!r} is not a file name: use up to 40 small letters, digits and underscores, then .toml."
