"""The runs that `blame`, `report` and `compare` were given, each with its outcome."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

from moot.blame.evaluation.labelled import passing_runs
from moot.blame.evidence import Evidence
from moot.blame.logs import Case, Ranking, Review
from moot.blame.methods.ranker import Ranker
from moot.blame.tally import Tally
from moot.cli.batch import Batch
from moot.cli.terminal import notify
from moot.errors import InputError
from moot.readers import read, read_labelled
from moot.runs.outcomes import Outcomes, is_under
from moot.store import is_store
from moot.study.archive import Archive


@dataclass
class Docket:
    batch: Batch
    outcomes: Outcomes
    agent_key: str | None = None
    episode: str | None = None
    answer: str | None = None
    own_answers: bool = False

    def __iter__(self) -> Iterator[Case]:
        for file, case in self.batch.runs(lambda file: zip(repeat(file), self._cases(file))):
            yield replace(case, trace=self.outcomes.apply(case.trace, file))

    def ranking(self, weights: Path | None, tally: Tally) -> Ranking:
        """The passing runs that the docket does not hold itself go into the tally on the way."""

        def count(file: Path, evidence: Evidence) -> None:
            if not any(is_under(file, path) for path in self.batch.paths):
                if not self.outcomes.apply(evidence.trace, file).passed:
                    raise InputError(f"{evidence.trace.source} is under --passing, but --outcomes says that it failed.")
                tally.add(Review.of(evidence, "passed"))

        return ranking_of(weights, self.outcomes.passing, self.agent_key, count)

    def _cases(self, file: Path) -> Iterable[Case]:
        if is_store(file):
            return self._episodes(file)
        if self.own_answers:
            labelled = read_labelled(file, agent_key=self.agent_key)
            return (Case(trace, (label and label.answer) or self.answer) for trace, label in labelled)
        return (Case(trace, self.answer) for trace in read(file, agent_key=self.agent_key))

    def _episodes(self, store: Path) -> Iterator[Case]:
        with Archive(store) as archive:
            rows = [archive.episodes.find(self.episode)] if self.episode else [row for _, row in archive.members()]
            yield from (Case(archive.trace(row)) for row in rows if row.result)


def ranking_of(
    weights: Path | None,
    passing: Path | None,
    agent_key: str | None = None,
    visit: Callable[[Path, Evidence], None] | None = None,
) -> Ranking:
    contrast, unread = passing_runs(passing, agent_key=agent_key, visit=visit) if passing else (None, [])
    for skipped in unread:
        notify(f"Skipped {skipped.message}")
    return Ranking(Ranker.load(weights), contrast)


def note_unused(outcomes: Outcomes) -> None:
    if outcomes.table and (rows := outcomes.table.unused()):
        others = f", nor do {len(rows) - 1:,} more rows" * (len(rows) > 1)
        notify(f"{rows[0].place}: '{rows[0].log}' names no run that was read{others}.")
