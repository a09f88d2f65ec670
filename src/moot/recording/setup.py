"""How a command plays stored programs: what it overrides, what it may spend, and whether the user agrees."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from moot.errors import InputError
from moot.measures.wording import counted
from moot.models import Models
from moot.monitor import Progress, monitor
from moot.recording.archive import RecordingArchive
from moot.recording.folders import with_copy
from moot.recording.program import Program
from moot.recording.runner import Runner
from moot.study.run.session import Session

T = TypeVar("T")
_TOOLS_RUN_AGAIN = "Its tools really run again in each play: what they write, send or pay, they do again."


@dataclass(frozen=True)
class PlaySetup:
    session: Session
    trust: bool = False
    check: str | None = None
    reset: str | None = None
    copy: str | Path | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"--timeout must be a number of seconds above 0, not {self.timeout}.")

    def approved(self, archive: RecordingArchive, episodes: Sequence[str]) -> dict[str, Program]:
        """Each episode's program, once the user has agreed to run what the store names."""
        given = {name: value for name in ("check", "reset") if (value := getattr(self, name)) is not None}
        programs = {id_: archive.find(id_).program.beside(archive.path).model_copy(update=given) for id_ in episodes}
        for program in programs.values():
            program.check_runnable()
        described = list(dict.fromkeys(program.description for program in programs.values()))
        whole = "\n".join([f"{archive.path} would run:", *described, _TOOLS_RUN_AGAIN])
        if self.trust:
            first = next(iter(programs.values()))
            more = f" and {counted(len(described) - 1, 'other command')}" * (len(described) > 1)
            monitor().inform(f"Running `{first}`{more}. {_TOOLS_RUN_AGAIN}")
        elif monitor().can_ask:
            monitor().ask(whole)
        else:
            raise InputError(f"{whole}\nIf that is safe, add --trust. --reset and --copy give each play a clean start.")
        return self._with_copies(programs, archive) if self.copy else programs

    def run(self, work: Callable[[Runner], Awaitable[T]], archive: RecordingArchive, progress: Progress) -> T:
        async def with_runner(models: Models) -> T:
            capped = self.session.budget is not None
            async with Runner(archive.store, models, capped=capped, timeout=self.timeout) as runner:
                return await work(runner)

        return self.session.run(with_runner, archive.database, progress)

    def _with_copies(self, programs: dict[str, Program], archive: RecordingArchive) -> dict[str, Program]:
        folder = Path(self.copy or "").resolve()
        lacking = [id_ for id_, program in programs.items() if program.copied != str(folder)]
        if lacking:
            monitor().notify(f"{self.copy} was not recorded with --copy, so each play gets it as it is now.")
        return programs | {id_: with_copy(programs[id_], folder, archive.store) for id_ in lacking}
