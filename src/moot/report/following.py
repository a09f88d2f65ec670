"""The report of logs as the viewer serves it: from an index, which threads of its own keep up to date."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Event

from moot.blame.summary import Summary, summary_of
from moot.blame.tally import Tally
from moot.errors import InputError, MootError
from moot.measures.wording import counted
from moot.report.changes import changes_in
from moot.report.index import Index, index_connection
from moot.report.indexer import Indexer
from moot.report.listing import Query, Totals, group_sets, id_of
from moot.report.logs import LogReport, packed
from moot.report.pages import fragment, render

_SECONDS_FOR_FIRST_PAGE = 5
_LEAST_SECONDS_BETWEEN_WALKS = 5
_REST_PER_WALK = 200  # so that walks take 0.5% of a core
_MOST_RUNS_SUMMED_AT_ONCE = 2000
"""With more, the search for groups would hold up the page, so a thread of its own makes the summary."""
_REST_PER_SUMMARY = 3


class FollowedLogs:
    def __init__(self, report: LogReport, indexer: Indexer, stop: Event) -> None:
        self._report, self._indexer, self._index, self._stop = report, indexer, indexer.index, stop
        self._missed: SimpleQueue[set[Path]] = SimpleQueue()
        self._trouble = ""
        self._summed: tuple[int, Summary] | None = None
        self._summed_apart = 0
        self.summary_wanted, self.caught_up = Event(), Event()

    def stamp(self, id_: str | None = None) -> str:
        if id_ is None:
            return f"{self._indexer.version} {self._summed_apart} {id_of(self._busy())}"
        with self._indexer.lock:
            return run.version if (run := self._index.run(id_)) else ""

    def page(self, *, live: str) -> str:
        report, index = self._report, self._index
        with self._indexer.lock:
            rows, unread = index.page(Query())[0], index.problems()
            if len(rows) == 1 and not report.path.is_dir() and not unread:
                return render("base.html", {}, live=live, title=report.title, opens=rows[0].id)
            version, summary = self._summary()
            behind = version != self._indexer.version
            return report.overview(index.totals, summary, rows, index.listed, unread, {}, live, self._busy(), behind)

    def rows(self, query: Query) -> str:
        with self._indexer.lock:
            by_group = any(name.startswith("group:") for name in query.sets)
            rows, total, page = self._index.page(query, group_sets(self._summary()[1]) if by_group else None)
        return fragment("logs/rows.html", rows=rows, total=total, page=page, live=True)

    def run(self, id_: str) -> bytes:
        with self._indexer.lock:
            indexed = self._index.run(id_)
        runs = self._report.source.read(indexed.file) if indexed else ()
        for run, listed in self._report.listed(run for run in runs if id_of(run.trace.source) == id_):
            return packed(run, listed)
        raise InputError(f"{self._report.path} has no run '{id_}' now. It opens here once its log can be read.")

    def follow(self) -> None:
        """Until stopped. What goes wrong is said on the page, and tried again."""
        while not self._stop.is_set():
            try:
                for paths in changes_in(self._report.path, self._stop):
                    while paths is not None and not self._missed.empty():
                        paths |= self._missed.get()
                    self._indexer.update(paths)
                    self._trouble = ""
                    self.caught_up.set()
            except Exception as error:
                cause = error if isinstance(error, MootError | OSError) else repr(error)
                self._trouble = f"Changes are not being followed: {cause}"
                self.caught_up.set()
                self._stop.wait(_LEAST_SECONDS_BETWEEN_WALKS)

    def check(self) -> None:
        """Walks the folder now and then, for changes that the system does not report, as on a network's disk."""
        self.caught_up.wait()
        while not self._stop.wait(max(_LEAST_SECONDS_BETWEEN_WALKS, _REST_PER_WALK * self._indexer.seconds_of_walk)):
            with suppress(OSError):
                if missed := set(self._indexer.differences(self._report.path)):
                    self._missed.put(missed)

    def sum_up(self) -> None:
        """Until stopped. It works only when a page has found the summary behind."""
        rest = 0.0
        while not self._stop.wait(rest) and self.summary_wanted.wait() and not self._stop.is_set():
            started = time.monotonic()
            self.summary_wanted.clear()
            self._sum_apart()
            rest = _REST_PER_SUMMARY * (time.monotonic() - started)

    def _sum_apart(self) -> None:
        with self._indexer.lock:
            if self._summed and self._summed[0] == self._indexer.version:
                return
            self._find_examples()
            version, tally = self._indexer.version, self._index.totals.tally.copy()
        summary = summary_of(tally)
        with self._indexer.lock:
            self._summed = version, summary
            self._summed_apart += 1

    def _busy(self) -> str:
        if (left := self._indexer.files_left) > 20:
            return f"Still reading {counted(left, 'file')}, the newest first."
        return self._trouble or ("" if self.caught_up.is_set() else "Looking for logs.")

    def _summary(self) -> tuple[int, Summary]:
        """With the version of the index that it sums up."""
        if self._summed and self._summed[0] == self._indexer.version:
            return self._summed
        if self._summed and self._index.totals.runs > _MOST_RUNS_SUMMED_AT_ONCE:
            self.summary_wanted.set()
        else:
            self._find_examples()
            self._summed = self._indexer.version, summary_of(self._index.totals.tally)
        return self._summed

    def _find_examples(self) -> None:
        """For any pattern whose examples have all changed or gone."""
        tally = self._index.totals.tally
        for pattern, counts in tally.showing.items():
            for outcome in (outcome for outcome in +counts if not tally.examples[pattern, outcome]):
                sample = Tally()
                for run in self._index.page(Query((f"pattern:{pattern}", f"outcome:{outcome}"), sort="name"))[0]:
                    sample.add(run.review)
                tally.examples[pattern, outcome] = sample.examples[pattern, outcome]


@contextmanager
def followed(report: LogReport, options: object) -> Iterator[FollowedLogs]:
    """`options` stands for all else that a review depends on. A large folder is served while it is still being read."""
    stop = Event()
    with (
        # A rule may rest on any code or data, so what it found is not kept for the next viewer.
        index_connection(
            (report.path.resolve(), report.path, options), temporary=bool(report.reviewer.rules)
        ) as connection,
        ThreadPoolExecutor(3) as threads,
    ):
        logs = FollowedLogs(report, Indexer(report, Index(connection, Totals.beside(report.elsewhere)), stop), stop)
        try:
            threads.submit(logs.follow)
            threads.submit(logs.check)
            threads.submit(logs.sum_up)
            logs.caught_up.wait(_SECONDS_FOR_FIRST_PAGE)
            yield logs
        finally:
            stop.set()
            logs.summary_wanted.set()
            logs.caught_up.set()
