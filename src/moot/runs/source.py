"""The runs that a command was given: in log files, folders, stores, or memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from moot.errors import InputError
from moot.monitor import QuietMonitor, monitor, monitored_by
from moot.readers import Label, log_files, read, read_labelled, read_messages
from moot.runs.label_table import LabelTable
from moot.runs.outcomes import Outcomes
from moot.runs.run_table import AmbiguousRow
from moot.store import EpisodeRow, is_store
from moot.store.recordings import holds_recordings
from moot.trace import Trace

if TYPE_CHECKING:
    from moot.recording.proof import Proof

Logs = str | Path | Trace | Mapping[str, Any] | Sequence[Any]
"""A path, a trace or a list of messages, or a list of any of these."""
RunOutcome = Literal["failed", "passed", "unknown"]
OUTCOMES: tuple[RunOutcome, ...] = ("failed", "passed", "unknown")


def is_study(path: Path) -> bool:
    """Whether the path is meant as a store of games. Recordings are read as logs are."""
    return is_store(path) and not holds_recordings(path)


@dataclass(frozen=True, slots=True)
class Run:
    trace: Trace
    file: Path | None = None
    label: Label | None = None
    answer: str | None = None
    """The task's right answer, only where the user asked for it to be used."""
    episode: EpisodeRow | None = None
    failure: str | None = None
    """How the run failed, where that is known, such as its check's output."""
    recording: str | None = None
    """The episode's id, where the run was recorded."""
    proof: "Proof | None" = None
    mended: Trace | None = None
    """A play that passed with the proven step changed."""

    @property
    def outcome(self) -> RunOutcome:
        return "unknown" if self.trace.passed is None else "passed" if self.trace.passed else "failed"


@dataclass
class RunSource:
    """A broken file among several is reported, and the rest are read. A lone one is bad input."""

    logs: Logs
    outcomes: Outcomes = field(default_factory=Outcomes)
    agent_key: str | None = None
    episode: str | None = None
    """Only the run with this id, or else those whose ids start so."""
    answer: str | None = None
    with_answer: bool = False
    """Whether to use the right answer that a labelled log holds."""
    labels: LabelTable | bool = False
    """A table of labels, or True for those in the logs."""
    unfinished: bool = False
    """Whether a store's unfinished episodes count."""
    skip: Callable[[Path], bool] = lambda file: False
    report: Callable[[str], None] | None = None
    """Is told of each problem, in place of the monitor."""
    failure: str | None = None
    """How the runs failed, in the user's words."""
    problems: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        several = isinstance(self.logs, list | tuple) and all(
            isinstance(each, str | Path | Trace | list | tuple) for each in self.logs
        )
        given: Any = self.logs if several else [self.logs]
        self.paths = [Path(each) for each in given if isinstance(each, str | Path)]
        self._in_memory = [each for each in given if not isinstance(each, str | Path)]

    def __iter__(self) -> Iterator[Run]:
        """The runs, of which there must be some."""
        found = False
        for run in self.runs():
            found = True
            yield run
        if not (found or self.problems):
            raise InputError(f"{', '.join(map(str, self.paths)) or 'The list'} holds no logs.")

    def runs(self) -> Iterable[Run]:
        self.problems = []
        return self._chosen(self._all())

    @property
    def is_one_file(self) -> bool:
        return len(self.paths) == 1 and not self.paths[0].is_dir()

    @property
    def study(self) -> Path | None:
        """The store, where the source is one store of games."""
        return self.paths[0] if self.is_one_file and is_study(self.paths[0]) else None

    @property
    def recordings(self) -> Path | None:
        """The store, where the source is one store of recordings."""
        return self.paths[0] if self.is_one_file and holds_recordings(self.paths[0]) else None

    def listing(self) -> list[tuple[EpisodeRow, str, str]]:
        """The store's episodes and forks, each with its game and its condition."""
        from moot.study.archive import Archive

        with Archive(self.paths[0]) as archive:
            forks = [(row, archive.setup(row).game, f"fork of {row.parent}") for row in archive.episodes.forks()]
            return [(row, condition.game, condition.label) for condition, row in archive.members()] + forks

    def files(self) -> Iterator[Path]:
        return (file for file in log_files(self.paths) if not self.skip(file))

    def count_failed(self) -> int:
        """The runs that did not pass."""
        return self.count(lambda run: not run.trace.passed)

    def count(self, is_wanted: Callable[[Run], bool] = lambda run: True) -> int:
        """A pipe can be read only once, and counts as one run."""
        files = list(self.files())
        again = replace(self, logs=[*filter(Path.is_file, files), *self._in_memory], report=lambda problem: None)
        with monitored_by(QuietMonitor()), suppress(InputError):
            return sum(map(is_wanted, again.runs())) + len(files) - len(again.paths)
        return len(files)

    def read(self, file: Path) -> Iterator[Run]:
        read = self._recorded if holds_recordings(file) else self._episodes if is_store(file) else self._logs
        for run in read(file):
            yield self._completed(run)

    def note_problem(self, problem: str) -> None:
        self.problems.append(problem)
        (self.report or monitor().complain)(problem)

    def _all(self) -> Iterator[Run]:
        for number, log in enumerate(self._in_memory, 1):
            name = f"messages-{number}" if self._in_memory[1:] else "messages"
            traces = [log] if isinstance(log, Trace) else read_messages(log, source=name, agent_key=self.agent_key)
            yield from (self._completed(Run(trace)) for trace in traces)
        for file in self.files():
            found = False
            try:
                for run in self.read(file):
                    found = True
                    yield run
            except (InputError, OSError) as error:
                if isinstance(error, AmbiguousRow) or (self.is_one_file and not found):
                    raise
                self.note_problem(f"{file}: {error.strerror}." if isinstance(error, OSError) else str(error))

    def _chosen(self, runs: Iterable[Run]) -> Iterable[Run]:
        if not self.episode:
            return runs
        close = [run for run in runs if run.episode or run.recording or f"#{self.episode}" in run.trace.source]
        if not close:
            raise InputError(
                f"{', '.join(map(str, self.paths))} has no run '{self.episode}'. "
                "Where a log holds several, an id follows the # in each name."
            )
        return [run for run in close if run.trace.source.endswith(f"#{self.episode}")] or close

    def _logs(self, file: Path) -> Iterator[Run]:
        if self.labels is True or (self.with_answer and not self.labels):
            return (Run(trace, file, label) for trace, label in read_labelled(file, agent_key=self.agent_key))
        return (Run(trace, file) for trace in read(file, agent_key=self.agent_key))

    def _episodes(self, store: Path) -> Iterator[Run]:
        from moot.study.archive import Archive

        with Archive(store) as archive:
            chosen = self.episode
            rows = [row for _, row in archive.members()] if chosen is None else [archive.episodes.find(chosen)]
            for row in {row.id: row for row in rows if row.result or self.unfinished}.values():
                yield Run(archive.trace(row), store, episode=row)

    def _recorded(self, store: Path) -> Iterator[Run]:
        from moot.recording.archive import RecordingArchive

        with RecordingArchive(store) as archive:
            for each in (each for each in archive.runs(self.episode) if each.ending or self.unfinished):
                proof = archive.proof(each)
                mended = archive.find(proof.passing_play).trace if proof and proof.passing_play else None
                failure = each.ending.account if each.ending and not each.ending.passed else None
                yield Run(each.trace, store, failure=failure, recording=each.id, proof=proof, mended=mended)

    def _completed(self, run: Run) -> Run:
        """The run with what the user knows of it."""
        file, label = run.file or Path(run.trace.source), run.label
        if isinstance(self.labels, LabelTable) and (row := self.labels.row_for(run.trace, file)):
            try:
                label = row.label(run.trace)
            except InputError as error:
                self.note_problem(str(error))
        answer = (self.with_answer and label and label.answer) or self.answer
        failure = "\n".join(filter(None, (self.failure, run.failure))) or None
        return replace(run, trace=self.outcomes.apply(run.trace, file), label=label, answer=answer, failure=failure)
