"""A folder's list of runs: what it keeps of each, the named sets that it filters by, and its totals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from urllib.parse import urlencode

from moot.blame.review import Review
from moot.blame.summary import Summary
from moot.blame.tally import Tally
from moot.report.review import ReviewView
from moot.safety import printable

PAGE = 50


@dataclass(frozen=True)
class Listed:
    id: str
    name: str
    steps: int
    review: Review
    """Whole, so that whatever a review learns of a run is in the index too."""

    def __getstate__(self) -> dict[str, object]:
        """The index keeps the sets and notes, so that a viewer starts without working out every run's view."""
        return {name: value for name, value in vars(self).items() if name != "view"}

    @cached_property
    def view(self) -> ReviewView:
        return ReviewView.of(self.review)

    @cached_property
    def notes(self) -> list[str]:
        return list(dict.fromkeys((*self.view.doubts, *self.view.notes)))

    @property
    def blamed(self) -> str:
        return printable(self.review.verdict.agent or "") if self.review.verdict.accuses else ""

    @cached_property
    def sets(self) -> list[str]:
        """The sets that the run is in, each named KIND:VALUE. The list can filter by any that is added here."""
        return list(dict.fromkeys(map(printable, self._sets())))

    def _sets(self) -> Iterator[str]:
        yield f"outcome:{self.review.outcome}"
        yield from (f"agent:{agent}" for agent in self.review.talk)
        yield from (f"pattern:{hit.pattern}" for hit in self.review.hits)
        yield from map(set_with_note, self.notes)
        if self.blamed:
            yield from ("verdict:blamed", f"blamed:{self.blamed}", f"agent:{self.blamed}")
        elif self.review.verdict.suspects:
            yield "verdict:weak"


@dataclass(frozen=True)
class Query:
    """Which page of the list is wanted. It holds the runs that are in every one of the sets."""

    sets: tuple[str, ...] = ()
    name: str = ""
    sort: str = "newest"
    page: int = 1


@dataclass
class Totals:
    """What the page says of all its runs."""

    tally: Tally
    runs: int = 0
    sizes: Counter[str] = field(default_factory=Counter)
    """Of each set."""
    notes: Counter[str] = field(default_factory=Counter)

    @classmethod
    def beside(cls, elsewhere: Tally) -> "Totals":
        """`elsewhere` counts the passing runs that are in no list."""
        return cls(elsewhere.copy())

    def add(self, run: Listed) -> None:
        self.runs += 1
        self.tally.add(run.review)
        self.sizes.update(run.sets)
        self.notes.update(run.notes)

    def remove(self, run: Listed) -> None:
        self.runs -= 1
        self.tally.remove(run.review)
        for counts, names in (self.sizes, run.sets), (self.notes, run.notes):
            for name in names:
                if left := counts.pop(name) - 1:
                    counts[name] = left

    def values(self, kind: str) -> list[tuple[str, int]]:
        """The sets of one kind, the largest first."""
        found = ((name.partition(":")[2], size) for name, size in self.sizes.items() if name.startswith(f"{kind}:"))
        return sorted(found, key=lambda each: (-each[1], each[0]))


def id_of(source: str) -> str:
    return sha256(ascii(source).encode()).hexdigest()[:12]


def group_sets(summary: Summary) -> dict[str, list[str]]:
    """The ids of the runs in each group and kind. These sets depend on all runs, so no one run knows its own."""
    sets = {f"group:{each.id}": [*each.runs, *each.passing_runs] for each in summary.grouping.groups}
    sets["group:none"] = summary.grouping.unexplained if sets else []
    sets |= {f"group:{each.id}": each.runs for each in summary.kinds}
    return {name: list(map(id_of, sources)) for name, sources in sets.items()}


def set_with_note(note: str) -> str:
    return f"note:{id_of(note)}"


def link_to(*sets: str) -> str:
    """The address of the list of the runs that are in all of these sets."""
    return "#" + urlencode([("in", printable(name)) for name in sets]) if sets else "#in="
