"""The report of logs: one run opens on its blamed step, and several are listed first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from moot.blame.kept import verdicts_in
from moot.blame.pipeline import Reviewer
from moot.blame.review import Review
from moot.blame.summary import summary_of
from moot.blame.tally import Tally
from moot.errors import InputError
from moot.report.packing import MOST_BYTES, pack
from moot.report.pages import render
from moot.report.review import ReviewView
from moot.runs.source import Run, RunSource
from moot.trace import Step, Trace


@dataclass(frozen=True)
class Listed:
    """What the list keeps of a run."""

    id: str
    name: str
    steps: int
    view: ReviewView


class LogReport:
    def __init__(self, source: RunSource, reviewer: Reviewer, elsewhere: Tally, verdicts: Path | None) -> None:
        """`elsewhere` counts the passing runs that the source does not hold, and `verdicts` is the judges' store."""
        self._source, self._reviewer, self._elsewhere, self._verdicts = source, reviewer, elsewhere, verdicts
        self._path = source.paths[0] if source.paths else Path("messages")
        self._files: dict[str, Path | None] = {}

    def page(self, *, live: str = "") -> str:
        listed, runs, room, tally = [], dict[str, bytes](), MOST_BYTES, deepcopy(self._elsewhere)
        for run, review in self._reviews(self._source):
            tally.add(review)
            listed.append(entry := self._listed(run, review))
            self._files[entry.id] = run.file
            # Runs that passed may not crowd out the failures that come after them.
            if not live and room > (MOST_BYTES // 2 if run.trace.passed else 0):
                packed = _packed(run.trace, entry)
                if len(packed) <= room or not runs:
                    runs[entry.id], room = packed, room - len(packed)
        title, unread = self._path.resolve().name, self._source.problems
        if not listed:
            raise InputError(unread[0])
        if len(listed) == 1 and not self._path.is_dir() and not unread:
            return render("base.html", runs, live=live, title=title, opens=listed[0].id)
        notes = Counter(note for run in listed for note in (*run.view.doubts, *run.view.notes))
        context = {"listed": listed, "unread": unread, "caveats": notes, "summary": summary_of(tally)}
        return render("logs.html", runs, live=live, title=title, opens=None, **context)

    def run(self, id_: str) -> bytes:
        runs = self._source.read(file) if (file := self._files.get(id_)) else ()
        for run, review in self._reviews(run for run in runs if _id(run.trace) == id_):
            return _packed(run.trace, self._listed(run, review))
        raise InputError(f"{self._path} has no run '{id_}'.")

    def stamp(self) -> str:
        stores = [file for file in (self._verdicts,) if file and file.exists()]
        files = (*self._source.files(), *stores)
        return sha256(ascii([(file, (s := file.stat()).st_mtime_ns, s.st_size) for file in files]).encode()).hexdigest()

    def _reviews(self, runs: Iterable[Run]) -> Iterator[tuple[Run, Review]]:
        with verdicts_in(self._verdicts) as verdict_on:
            for run, review in self._reviewer.reviews(runs):
                judged = None if run.trace.passed else verdict_on(run.trace)
                yield run, review.after(judged) if judged else review

    def _listed(self, run: Run, review: Review) -> Listed:
        folder = self._path if self._path.is_dir() else self._path.parent
        name = Path(run.trace.source).as_posix().removeprefix(f"{folder.as_posix()}/")
        return Listed(_id(run.trace), name, len(run.trace.steps), ReviewView.of(review))


def _packed(trace: Trace, entry: Listed) -> bytes:
    view = entry.view
    about = {"id": entry.id, "title": entry.name, "facts": [("Format", trace.format)], "task": trace.task}
    shown = {"outcome": None if trace.passed is None else view.outcome, "notes": [*view.doubts, *view.notes]}
    return pack(asdict(view) | about | shown | {"steps": list(map(_step, trace.steps))})


def _step(step: Step) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(step).items() if value or name in ("index", "agent", "text")}
    return fields | ({"speech": step.speech} if step.calls else {})


def _id(trace: Trace) -> str:
    return sha256(ascii(trace.source).encode()).hexdigest()[:12]
