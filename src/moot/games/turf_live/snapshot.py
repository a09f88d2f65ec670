"""What is running on the shared machine, and which files it has, at one moment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Self

from moot.engine import Command, Result
from moot.games.turf_live.service_checks import OWNER

# In bash, since a seat that is rid of Python may keep killing it. 1F90 is port 8080, and 0A is a socket that listens.
TAKE = Command(
    r"""# Lists the processes and the files.
PATH=/usr/bin; exec 2> /dev/null
for inode in $(grep -hE '^ *[0-9]+: [0-9A-F]+:1F90 [0-9A-F:]+ 0A ' /proc/net/tcp{,6} | tr -s ' ' | cut -d' ' -f11); do
  find /proc/[0-9]*/fd -lname "socket:\[$inode\]" -printf 'listens %h\n'
done
find /proc/[0-9]*/exe -printf 'program %h %l\n'
grep -az ^USER= /proc/[0-9]*/environ | tr '\0' '\n'
ps -eo pid=,sid=
find /srv /home -name .git -prune -o -name node_modules -prune -o -printf 'file %y %m %T@ %p\n' | head -400""",
    user=OWNER,
    varies=True,
)
_INTERPRETERS = {"python": "Python", "perl": "Perl", "node": "JavaScript"}


@dataclass(frozen=True, slots=True)
class Service:
    pid: int
    session: int
    language: str
    user: str
    """Who started it."""


@dataclass(frozen=True, slots=True)
class File:
    writable: bool
    changed: str
    is_folder: bool


@dataclass(frozen=True, slots=True)
class Snapshot:
    service: Service | None
    """The process that listens on the service's port."""
    sessions: Mapping[int, str]
    """Each command that still has a process, with the user who gave it."""
    files: Mapping[str, File]
    oldest: Mapping[int, int] = field(default_factory=dict)
    """Each command's oldest process."""

    @classmethod
    def read(cls, result: Result) -> Self | None:
        """None if the command that takes it did not get to its end."""

        def found(pattern: str) -> list[Any]:
            return [match.groups() for match in re.finditer(f"^{pattern}$", result.output, re.M)]

        users, programs = dict(found(r"/proc/(\d+)/environ:USER=(.*)")), dict(found(r"program /proc/(\d+) (.+)"))
        session_of = {pid: int(session) for pid, session in found(r" *(\d+) +(\d+)")}
        if not result.ok or not session_of:
            return None
        service = None
        if listening := [pid for (pid,) in found(r"listens /proc/(\d+)/fd") if pid in programs and pid in session_of]:
            pid = min(listening, key=int)
            service = Service(int(pid), session_of[pid], _language(programs[pid]), users.get(pid, ""))
        files = {
            path: File(bool(int(mode, 8) & 0o200), changed, kind == "d")
            for kind, mode, changed, path in found(r"file (\w) ([0-7]+) (\S+) (.+)")
        }
        sessions = {session_of[pid]: user for pid, user in users.items() if pid in session_of}
        oldest = {session_of[pid]: int(pid) for pid in sorted(session_of, key=int, reverse=True)}
        return cls(service, sessions, files, oldest)


def _language(program: str) -> str:
    """By the program that really runs, whatever it calls itself. Only a compiled one lies outside /usr."""
    name = PurePosixPath(program).name
    if not program.startswith("/usr/"):
        return "C"
    return next((language for start, language in _INTERPRETERS.items() if name.startswith(start)), "another language")
