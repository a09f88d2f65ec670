"""The main branch: how edits make a branch, how a branch is merged, and who wrote what."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from moot.games.workshop.seat import Edit, MergeResult

_CONFLICT = re.compile(r"^<{7} main\n.*?^>{7} yours$", re.MULTILINE | re.DOTALL)


class BadEdit(ValueError):
    """An edit that cannot be applied. The message tells its author why."""


def branch(files: Mapping[str, str], edits: Iterable[Edit]) -> dict[str, str]:
    """The files that the edits change. A file that is left empty is deleted."""
    changed: dict[str, str] = {}
    for edit in edits:
        text = changed.get(edit.path, files.get(edit.path, ""))
        if edit.old and (count := text.count(edit.old)) != 1:
            raise BadEdit(f"the old text {edit.old[:60]!r} occurs {count} times in {edit.path}, and must occur once.")
        text = text.replace(edit.old, edit.new) if edit.old else edit.new
        changed[edit.path] = text.removesuffix("\n") + "\n" if text.strip() else ""
    return {path: text for path, text in changed.items() if text != files.get(path, "")}


def added(before: str, after: str) -> list[str]:
    """The lines that are new, leaving out blank lines and those that only moved."""
    return [line for line in (Counter(after.splitlines()) - Counter(before.splitlines())).elements() if line.strip()]


class Repository:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = dict(files)
        self.results: list[MergeResult] = []
        self._commits: list[tuple[str, dict[str, tuple[str, str]]]] = []

    def pull(self, author: str, base: Mapping[str, str], changed: Mapping[str, str]) -> MergeResult:
        """Merge a branch that was made from `base`: all of its files, or none."""
        # Imported late: listing the games should not load libgit2.
        from moot.games.workshop.merging import merge

        merges = {path: merge(base.get(path, ""), self.files.get(path, ""), text) for path, text in changed.items()}
        conflicts = {path: "\n".join(_CONFLICT.findall(each.text)) for path, each in merges.items() if not each.clean}
        if not conflicts:
            self._commits.append((author, {path: (self.files.get(path, ""), m.text) for path, m in merges.items()}))
            self.files = {
                path: text for path, text in (self.files | {p: m.text for p, m in merges.items()}).items() if text
            }
        self.results.append(MergeResult(not conflicts, conflicts))
        return self.results[-1]

    def authorship(self) -> dict[str, Counter[str]]:
        """For each file, the lines that each seat has had merged into it."""
        written: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for author, changes in self._commits:
            for path, (before, after) in changes.items():
                written[path].update([author] * len(added(before, after)))
        return written

    def overwritten(self) -> int:
        """The lines that one seat wrote and another removed. An entry that is only changed or moved is not lost."""
        authors: dict[tuple[str, str], str] = {}
        lost = 0
        for author, changes in self._commits:
            new = [(path, line) for path, (before, after) in changes.items() for line in added(before, after)]
            kept = {_key(line) for _, line in new}
            for path, (before, after) in changes.items():
                gone = [line for line in added(after, before) if _key(line) not in kept]
                lost += sum(authors.get((path, line), author) != author for line in gone)
            authors |= dict.fromkeys(new, author)
        return lost


def _key(line: str) -> str:
    return line.partition("=")[0].strip()
