"""One sandbox, made by bubblewrap, and the line to its process 1."""

import json
import os
import platform
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from moot.engine import Machine
from moot.errors import InputError
from moot.machines import seccomp
from moot.machines.init import WRITABLE

PATH = "/usr/bin:/usr/sbin"
_PACKAGES = {"bwrap": "bubblewrap", "nsenter": "util-linux", "ps": "procps", "node": "nodejs"}
_NOBODY = 65534
_SECONDS_TO_ANSWER = 60
_SYSTEM = [f"/usr/{name}" for name in ("bin", "sbin", "lib", "lib64", "libexec", "include", "share")]
_SYSTEM += ["/etc/alternatives", "/etc/ld.so.cache", "/etc/protocols", "/etc/services"]
_ETC = {
    "/etc/passwd": "user:x:1000:1000::/home/user:/bin/bash\n",
    "/etc/group": "user:x:1000:\n",
    "/etc/hosts": "127.0.0.1 localhost machine\n",
    "/etc/gitconfig": "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n",
}


class Unanswered(Exception):
    """The sandbox has ended, or its process 1 is stuck."""


def check_system(needs: Sequence[str]) -> None:
    if sys.platform != "linux" or not seccomp.supports(platform.machine()):
        raise InputError(
            "This game runs commands in a sandbox, which needs Linux on x86-64 or ARM64. "
            "On macOS or Windows, run Moot in a Linux virtual machine."
        )
    lacking = [name for name in ("bwrap", "nsenter") if not shutil.which(name)]
    lacking += [name for name in ("bash", "python3", "git", "tar", "ps", *needs) if not shutil.which(name, path=PATH)]
    if lacking:
        packages = " ".join(_PACKAGES.get(name, name) for name in lacking)
        raise InputError(
            f"This game runs commands in a sandbox, and the system lacks {', '.join(lacking)}. "
            f"On Debian or Ubuntu: sudo apt install {packages}"
        )


class Network:
    """A loopback that several sandboxes can join. A process that does nothing keeps it in being."""

    def __init__(self) -> None:
        isolated = ["--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
        self._line = _Line([_found("bwrap"), *isolated, "/bin/sh", "-c", "echo $$; read _"])
        self.pid = int(self._line.greeting())

    def close(self) -> None:
        self._line.close()


class Sandbox:
    """It is killed when the thread that made it ends, so make it in one that outlives it."""

    def __init__(self, machine: Machine, network: Network | None = None) -> None:
        self._longest_reply = 8 * ((machine.output_kb << 10) + (2 << 20))
        with ExitStack() as opened:
            files = {**_ETC, "/init": Path(__file__).with_name("init.py").read_text(encoding="utf-8")}
            data = {path: _descriptor(text.encode(), opened) for path, text in files.items()}
            calls = _descriptor(seccomp.program(platform.machine()), opened)
            arguments = [_found("bwrap"), *_isolation(), "--seccomp", str(calls), *_mounts(machine, data)]
            if network:
                joining = ["--target", str(network.pid), "--user", "--net", "--preserve-credentials"]
                arguments = [_found("nsenter"), *joining, *arguments]
            else:
                arguments.append("--unshare-net")
            self._line = _Line([*arguments, "/usr/bin/python3", "-IS", "/init"], [calls, *data.values()])
        caps = {name: getattr(machine, name) for name in ("memory_mb", "processes", "disk_mb", "output_kb")}
        self._line.greeting(json.dumps(caps).encode() + b"\n")

    def ask(self, do: str, **request: Any) -> dict[str, Any]:
        line = json.dumps({"do": do, **request}).encode() + b"\n"
        try:
            return dict(json.loads(self._line.ask(line, request.get("seconds", 0), self._longest_reply)))
        except (OSError, ValueError) as error:
            self.close()
            raise Unanswered from error

    def close(self) -> None:
        self._line.close()


class _Line:
    """A process without root or an environment, which ends when this end of the line is closed."""

    def __init__(self, arguments: Sequence[str], descriptors: Sequence[int] = ()) -> None:
        self._socket, theirs = socket.socketpair()
        self._replies = self._socket.makefile("rb")
        who: dict[str, Any] = {} if os.geteuid() else {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        with theirs:
            try:
                self._process = subprocess.Popen(
                    arguments, env={}, cwd="/", pass_fds=descriptors, start_new_session=True, **streams, **who
                )
            except OSError as error:
                self._replies.close()
                self._socket.close()
                raise _no_isolation(str(error)) from None

    def greeting(self, message: bytes = b"") -> bytes:
        """The first line, which is a number or an empty object if the process has started."""
        try:
            line = self.ask(message, 0, 4096).strip()
        except OSError as error:
            line = str(error).encode()
        if line != b"{}" and not line.isdigit():
            self.close()
            raise _no_isolation(line.decode(errors="replace"))
        return line

    def ask(self, message: bytes, seconds: float, longest: int) -> bytes:
        self._socket.settimeout(seconds + _SECONDS_TO_ANSWER)
        with suppress(BrokenPipeError):  # Its last words may say why.
            self._socket.sendall(message)
        return self._replies.readline(longest)

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._replies.close()
        self._socket.close()


def _no_isolation(reason: str) -> InputError:
    return InputError(
        f"This game runs commands in a sandbox, and none can be made here ({reason}). It needs bubblewrap 0.8 or later "
        "and user namespaces, which containers and Ubuntu's AppArmor often forbid. See docs/machines.md."
    )


def _found(program: str) -> str:
    return shutil.which(program) or program


def _descriptor(content: bytes, opened: ExitStack) -> int:
    descriptor = os.memfd_create("moot")
    opened.callback(os.close, descriptor)
    os.pwrite(descriptor, content, 0)
    return descriptor


def _isolation() -> list[str]:
    unshared = [f"--unshare-{kind}" for kind in ("user", "pid", "ipc", "uts", "cgroup")]
    identity = ["--uid", "1000", "--gid", "1000", "--hostname", "machine", "--cap-drop", "ALL", "--clearenv"]
    return [*unshared, *identity, "--disable-userns", "--die-with-parent", "--new-session", "--as-pid-1"]


def _mounts(machine: Machine, data: dict[str, int]) -> Iterator[str]:
    for path in _SYSTEM:
        yield from ("--ro-bind-try", path, path)
    for name in ("bin", "sbin", "lib", "lib64"):
        yield from ("--symlink", f"usr/{name}", f"/{name}")
    # Where Moot is installed for the whole system, its games' hidden tests are under /usr too.
    hidden = [folder for each in machine.hidden for folder in ([Path(each)] if "/" in each else _packages_named(each))]
    for folder in (*hidden, Path(__file__).resolve().parents[1]):
        if folder.is_dir() and any(map(folder.is_relative_to, _SYSTEM)):
            yield from ("--tmpfs", str(folder), "--remount-ro", str(folder))
    for path, descriptor in data.items():
        yield from ("--file", str(descriptor), path)
    yield from ("--proc", "/proc", "--dev", "/dev")
    for path in WRITABLE:
        yield from ("--size", str(machine.disk_mb << 20), "--tmpfs", path)
    yield from ("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/")


@cache
def _packages_named(name: str) -> list[Path]:
    """Other programs bring copies of their own, so all the system's folders are searched."""
    found = []
    for root in _SYSTEM:
        for folder, inner, files in os.walk(root):
            if Path(folder).name == name and "__init__.py" in files:
                found.append(Path(folder))
                inner.clear()
    return found
