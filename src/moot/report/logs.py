"""The report of logs: one run opens on its blamed step, and several are listed first."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import tee
from pathlib import Path

from moot.blame.logs import UNKNOWN, Case, Ranking, Review
from moot.blame.patterns import PATTERNS
from moot.blame.summary import summary_of
from moot.blame.tally import Tally
from moot.blame.verdict import Verdict
from moot.errors import InputError
from moot.readers import log_files, read
from moot.report.packing import MOST_BYTES, PageData, pack
from moot.report.pages import render
from moot.runs.outcomes import Outcomes
from moot.runs.run_table import AmbiguousRow
from moot.trace import Trace


@dataclass(frozen=True)
class Listed:
    """What the list keeps of a run."""

    id: str
    name: str
    steps: int
    passed: bool | None
    verdict: Verdict


class LogReport:
    def __init__(
        self,
        path: Path,
        ranking: Ranking,
        outcomes: Outcomes,
        elsewhere: Tally,
        *,
        agent_key: str | None = None,
        answer: str | None = None,
    ) -> None:
        """`elsewhere` counts the passing runs that are not under the path."""
        self._outcomes, self._elsewhere = outcomes, elsewhere
        self._path, self._ranking, self._agent_key, self._answer = path, ranking, agent_key, answer
        self._files: dict[str, Path] = {}
        self.unread: list[str] = []
        """Why each broken file was left out of the last page."""

    def page(self, *, live: str = "") -> str:
        listed, runs, room = [], dict[str, bytes](), MOST_BYTES
        tally, (ours, theirs) = deepcopy(self._elsewhere), tee(self._cases())
        for case, review in zip(ours, self._ranking.reviews(theirs), strict=True):
            trace, verdict = case.trace, review.verdict
            tally.add(review)
            listed.append(Listed(_id(trace), self._name(trace), len(trace.steps), trace.passed, verdict))
            # Runs that passed may not crowd out the failures that come after them.
            if not live and room > (MOST_BYTES // 2 if case.passed else 0):
                packed = pack(self._run(trace, review))
                if len(packed) <= room or not runs:
                    runs[_id(trace)], room = packed, room - len(packed)
        if not listed:
            raise InputError(self.unread[0] if self.unread else f"{self._path} holds no logs.")
        title = self._path.resolve().name
        if len(listed) == 1 and not self._path.is_dir() and not self.unread:
            return render("base.html", runs, live=live, title=title, opens=listed[0].id)
        caveats = Counter(caveat for run in listed for caveat in run.verdict.caveats)
        context = {"listed": listed, "unread": self.unread, "caveats": caveats, "summary": summary_of(tally)}
        return render("logs.html", runs, live=live, title=title, opens=None, **context)

    def run(self, id_: str) -> bytes:
        for case in self._read(self._files[id_]) if id_ in self._files else ():
            if _id(case.trace) == id_:
                return pack(self._run(case.trace, self._ranking.review(case)))
        raise InputError(f"{self._path} has no run '{id_}'.")

    def stamp(self) -> str:
        states = [(file, (found := file.stat()).st_mtime_ns, found.st_size) for file in log_files([self._path])]
        return sha256(ascii(states).encode()).hexdigest()

    def _cases(self) -> Iterator[Case]:
        self.unread = []
        for file in log_files([self._path]):
            try:
                for case in self._read(file):
                    self._files[_id(case.trace)] = file
                    yield case
            except AmbiguousRow:
                raise
            except InputError as error:
                self.unread.append(str(error))

    def _read(self, file: Path) -> Iterator[Case]:
        traces = read(file, agent_key=self._agent_key)
        return (Case(self._outcomes.apply(trace, file), self._answer) for trace in traces)

    def _name(self, trace: Trace) -> str:
        folder = self._path if self._path.is_dir() else self._path.parent
        return Path(trace.source).as_posix().removeprefix(f"{folder.as_posix()}/")

    def _run(self, trace: Trace, review: Review) -> PageData:
        verdict, patterns = review.verdict, [f"{PATTERNS[hit.pattern].title}: {hit}" for hit in review.hits]
        return {
            "id": _id(trace),
            "title": self._name(trace),
            "facts": [("Format", trace.format)],
            "outcome": None if trace.passed is None else "passed" if trace.passed else "failed",
            "task": trace.task,
            "reason": verdict.reason,
            "notes": [*patterns, *[UNKNOWN] * (trace.passed is None), *trace.warnings, *verdict.caveats],
            "suspects": [
                asdict(each) | {"chance": each.weight, "weight": "" if each.weight is None else f"{each.weight:.0%}"}
                for each in verdict.suspects
            ],
            "steps": [
                {name: value for name, value in asdict(step).items() if value or name in ("index", "agent", "text")}
                for step in trace.steps
            ],
        }


def _id(trace: Trace) -> str:
    return sha256(ascii(trace.source).encode()).hexdigest()[:12]
