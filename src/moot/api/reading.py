"""Reads runs. It loads nothing that blames or plays."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from moot.errors import InputError
from moot.runs.source import Logs, RunSource
from moot.store import EpisodeRow
from moot.trace import Trace


def read_log(path: Logs, *, agent_key: str | None = None, episode: str | None = None) -> list[Trace]:
    """The runs in a log file, a folder, a store or a list of messages. The format is recognised from the content."""

    def refuse(problem: str) -> None:
        raise InputError(problem)

    source = RunSource(path, agent_key=agent_key, episode=episode, unfinished=True, report=refuse)
    return [run.trace for run in source.runs()]


@dataclass(frozen=True)
class ShownRun:
    trace: Trace
    episode: EpisodeRow | None
    calls: list[dict[str, Any]] | None
    """Where one step of an episode was asked for."""
    recording: str | None = None

    def record(self) -> dict[str, Any]:
        about = {"episode": self.episode.id, "status": self.episode.status} if self.episode else {}
        about |= {"episode": self.recording} if self.recording else {}
        return asdict(self.trace) | about | ({} if self.calls is None else {"calls": self.calls})


def shown_runs(source: RunSource, step: int | None) -> Iterator[ShownRun]:
    """The source's runs, cut down to one step if one is asked for."""
    if source.study and step is not None and source.episode is None:
        raise InputError("--step needs --episode.")
    for run in source:
        trace, calls = run.trace, None
        if step is not None:
            if not (steps := tuple(each for each in trace.steps if each.index == step)):
                raise InputError(f"{trace.source} has no step {step}: it has {len(trace.steps)}, counted from 0.")
            trace = replace(trace, steps=steps)
            if run.episode and run.file:
                from moot.api.store import Store

                calls = Store(run.file).calls(run.episode.id, step)
        yield ShownRun(trace, run.episode, calls, run.recording)
