"""What is run, and how a run ended. Both are stored as JSON, so each new field needs a default."""

import shlex
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from moot.errors import InputError
from moot.masking import MASK

CANNOT_RUN = (126, 127)
"""The shell's exit codes for a command that is not executable, or does not exist."""


class Program(BaseModel):
    model_config = ConfigDict(frozen=True)

    command: list[str]
    folder: str
    """Where it runs."""
    store_folder: str = ""
    """Where the store was, so that the two can be moved together."""
    check: str | None = None
    reset: str | None = None
    stdin: str | None = None
    env: dict[str, str] = {}
    upstreams: dict[str, str] = {}
    """Where each base-URL variable pointed."""
    agents: dict[str, str] = {}
    """Names, each with a text that only that agent's system prompt holds."""
    copied: str | None = None
    """The folder of which each play gets a fresh copy."""
    snapshot: str | None = None

    def __str__(self) -> str:
        return shlex.join(self.command)

    @property
    def description(self) -> str:
        """All that a user must know to trust it. Keys go wherever its calls do."""
        env = shlex.join(f"{name}={value}" for name, value in self.env.items() if name != "MOOT_RUN")
        servers = ", ".join(sorted(set(self.upstreams.values())))
        facts = {"in": self.folder, "with": env, "input": self.stdin and repr(self.stdin), "reset": self.reset}
        facts |= {"check": self.check, "a stored copy of": self.copied, "calls and keys go to": servers}
        return "\n".join([f"  {self}", *(f"    {name}: {value}" for name, value in facts.items() if value)])

    def beside(self, store: Path) -> Self:
        """The program where it is now, if it has moved with its store, as in another checkout."""
        old, new = Path(self.store_folder), store.resolve().parent
        if old == new:
            return self
        folder = _moved(self.folder, old, new)
        has_script = any(not Path(word).is_absolute() and _is_file(folder / word) for word in self.command)
        if not has_script and Path(self.folder).is_dir():
            return self
        copied = self.copied and str(_moved(self.copied, old, new))
        return self.model_copy(update={"folder": str(folder), "copied": copied})

    def check_runnable(self) -> None:
        if not Path(self.folder).is_dir():
            raise InputError(f"The program was recorded in {self.folder}, which is gone.")
        if any(MASK in text for text in (str(self), self.check or "", self.reset or "", *self.env.values())):
            raise InputError(
                f"`{self}` was recorded with a key among its arguments, and keys are never stored. Pass the key in the "
                "environment, and record it again."
            )


class Ending(BaseModel):
    model_config = ConfigDict(frozen=True)

    exit_code: int | None
    """None where the command ran out of time."""
    check_code: int | None = None
    output: str = ""
    """The end of what the check printed or, in a play with no check, the command."""
    seconds: float = 0
    folder: str = ""
    """The copy that it ran in, or the folder that copies are made of."""

    @property
    def passed(self) -> bool:
        return (self.exit_code if self.check_code is None else self.check_code) == 0

    def __str__(self) -> str:
        if self.exit_code is None:
            return "it ran out of time"
        check = "" if self.check_code is None else f" and its check with {self.check_code}"
        return f"it exited with {self.exit_code}{check}"

    @property
    def account(self) -> str:
        """How the run ended, with what it printed. A judge or a mender is told this."""
        return f"{str(self).capitalize()}." + f" It printed:\n{self.output}" * bool(self.output)


def _moved(path: str, old: Path, new: Path) -> Path:
    shared = next(parent for parent in (old, *old.parents) if Path(path).is_relative_to(parent))
    return new.joinpath(*[".."] * len(old.relative_to(shared).parts), Path(path).relative_to(shared)).resolve()


def _is_file(path: Path) -> bool:
    return len(path.name.encode(errors="replace")) < 256 and "\n" not in str(path) and path.is_file()
