"""Records a program, and replays it."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moot.errors import InputError
from moot.monitor import Progress, monitor
from moot.recording.archive import RecordingArchive
from moot.recording.experiment import Experiment, Replay
from moot.recording.folders import with_copy
from moot.recording.program import Ending, Program
from moot.recording.runner import Runner
from moot.recording.setup import PlaySetup
from moot.recording.upstreams import chosen_upstreams
from moot.study.run.session import Assignments, Session
from moot.trace import Trace

_STANDARD_ERROR = 2
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".jar")


@dataclass(frozen=True)
class Recorded:
    """One recorded run."""

    store: Path
    episode: str
    ending: Ending
    calls: int
    trace: Trace

    @property
    def passed(self) -> bool:
        return self.ending.passed

    def record(self) -> dict[str, Any]:
        about = {"source": self.trace.source, "episode": self.episode, "passed": self.passed, "calls": self.calls}
        return about | self.ending.model_dump(include={"exit_code", "check_code", "output"})


def record(
    command: str | Sequence[str | Path],
    *,
    out: str | Path | None = None,
    check: str | None = None,
    times: int = 1,
    reset: str | None = None,
    copy: str | Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str | None = None,
    variables: Sequence[str] = (),
    agents: Mapping[str, str] | None = None,
    timeout: float | None = None,
    budget: float | None = None,
    set: Assignments = None,
    quiet: bool = False,
    each: Callable[[Recorded], None] | None = None,
) -> list[Recorded]:
    """Run a program and record its model calls, as `moot record` does. Each run has `episode`, `passed` and `trace`.

    With `quiet`, what the program prints goes to standard error.
    """
    words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
    if not words or times < 1:
        raise InputError("Name the command to record after --, as in: moot record -- python app.py")
    if os.name != "posix":
        raise InputError("Recording needs Linux or macOS. On Windows, run Moot and the program in WSL.")
    path = Path(out) if out else Path(f"{_name_of(words)}.moot")
    program = Program(
        command=words,
        folder=str(Path.cwd()),
        store_folder=str(path.resolve().parent),
        check=check,
        reset=reset,
        stdin=stdin,
        env=dict(env or {}),
        upstreams=chosen_upstreams({}, variables),
        agents=dict(agents or {}),
    )
    setup, runs = PlaySetup(Session(budget, None, set), timeout=timeout), list[Recorded]()

    async def record_all(runner: Runner) -> None:
        ready = with_copy(program, Path(copy), archive.store) if copy else program
        for number in range(times):
            numbered = ready.model_copy(update={"env": ready.env | {"MOOT_RUN": str(number)}}) if times > 1 else ready
            made = await runner.record(numbered, in_place=not number, stdout=_STANDARD_ERROR if quiet else None)
            assert made.ending
            runs.append(Recorded(path, made.id, made.ending, len(made.calls), made.trace))
            for warning in made.trace.warnings:
                monitor().notify(warning)
            if each:
                each(runs[-1])

    is_new, is_empty = not path.exists(), False
    try:
        with RecordingArchive(path, "create") as archive:
            try:
                setup.run(record_all, archive, Progress(shown=False))
            finally:
                is_empty = not archive.store
    finally:
        for file in (path, Path(f"{path}.lock")) if is_new and is_empty else ():
            file.unlink(missing_ok=True)
    return runs


def replay(
    store: str | Path,
    *,
    episode: str | None = None,
    strict: bool = False,
    trust: bool = False,
    check: str | None = None,
    reset: str | None = None,
    copy: str | Path | None = None,
    timeout: float | None = None,
    each: Callable[[Replay], None] | None = None,
) -> list[Replay]:
    """Run the program against its recordings with no model call. Each result has `as_recorded` and `divergences`."""
    setup, replays = PlaySetup(Session(), trust, check, reset, copy, timeout), list[Replay]()

    async def replay_all(runner: Runner) -> None:
        for id_, program in programs.items():
            replays.append(await Experiment(runner, archive.find(id_), program).replay(strict=strict))
            if each:
                each(replays[-1])

    with RecordingArchive(Path(store), "write" if copy else "read") as archive:
        programs = setup.approved(archive, archive.playable(episode))
        setup.run(replay_all, archive, Progress(shown=False))
    return replays


def _name_of(command: Sequence[str]) -> str:
    module = command[command.index("-m") + 1 :][:1] if "-m" in command[1:2] else []
    script = next((Path(word).stem for word in command if word.endswith(_SCRIPTS) and "\n" not in word), "")
    return next(iter(module), "") or script or Path(command[0]).name or "program"
