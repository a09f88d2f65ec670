"""What a game asks of its machines, and what comes back. All of it is data: `moot.machines` does the running."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from moot.engine.moves import Move

MACHINE = "(machine)"
"""The seat of a step that records a result."""

Cap = Literal["time", "memory", "processes", "disk", "output", "machine"]
"""What stopped a command. "machine" means that the machine itself no longer answers."""


@dataclass(frozen=True, slots=True)
class Machine:
    """A sandbox. It starts with its first command, and ends with its episode."""

    network: str | None = None
    """Machines that name the same network share a loopback, and nothing else. By default it has its own."""
    files: Mapping[str, str | Path] = field(default_factory=dict)
    """What it starts with, under /home, /srv or /tmp: a file's text, or a file or folder of the host's to copy."""
    hidden: Sequence[str] = ()
    """Folders of the system, under /usr, that appear empty. A bare name means every Python package of that name."""
    fresh: bool = False
    """Whether each command gets a new one."""
    memory_mb: int = 1024
    processes: int = 256
    """Threads count too."""
    disk_mb: int = 256
    """For each of /home, /srv, /tmp and /dev/shm."""
    output_kb: int = 16_384
    """A command that prints more is stopped."""


@dataclass(frozen=True, slots=True)
class Command:
    """A bash script. It ends when its shell does, and what it started in the background runs on."""

    script: str
    machine: str = "main"
    user: str = "user"
    """It starts in /home/USER, and commits under this name. Users of one machine have the same rights."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts to write first, by path."""
    stdin: "str | Command" = ""
    """A text, or another command's standard output, which then passes between machines without being recorded."""
    seconds: float = 30
    keep: int = 1_000_000
    """The bytes of output to record. The middle of a longer one is left out."""
    varies: bool = False
    """Whether its output depends on timing, so that only its status is compared when it is run again."""
    seat: str | None = None
    """The seat that typed it, if one did."""


@dataclass(frozen=True, slots=True)
class Wait:
    """Lets every machine's background processes run."""

    seconds: float


class Result(Move):
    """How a command ended. It is stored as a step, as a move is."""

    output: str = ""
    """Standard output and standard error, as they came."""
    status: int = 0
    stopped: Cap | None = None
    seat: str | None = None
    pid: int = 0
    """Of a seat's shell. It gets the same one when it is run again, so that `kill 57` means the same."""
    about: str = ""
    """The machine and the start of the command, for a reader who lacks the game."""

    @property
    def ok(self) -> bool:
        return not (self.status or self.stopped)

    @property
    def ending(self) -> str:
        """How it ended, in words, unless it ended well."""
        if self.stopped == "machine":
            return "the machine no longer answers"
        if self.stopped:
            return f"stopped at the limit on {self.stopped}"
        return f"exit status {self.status}" if self.status else ""

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.about, self.output.rstrip("\n"), self.ending and f"[{self.ending}]")))
