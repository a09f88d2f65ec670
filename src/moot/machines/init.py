"""Process 1 of a sandbox. It runs commands, enforces the caps, and pauses everything else.

The system's Python runs this file, so it imports nothing of Moot's. It takes a JSON request a line, and answers each.
The kernel lets no process of the sandbox signal it, and ends them all when it ends.
"""

from __future__ import annotations

import ctypes
import json
import os
import resource
import select
import signal
import sys
import time
from collections import Counter, namedtuple
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

WRITABLE = ("/home", "/srv", "/tmp", "/dev/shm")
_TICK, _PAUSED_TICK = 0.025, 0.2
_MB = 1 << 20
_FILES_PER_MB = 256
_PID_GAP = 32
_PR_SET_DUMPABLE = 4
_LIBC = ctypes.CDLL(None)

Process = namedtuple("Process", "pid session state threads memory")


def processes() -> list[Process]:
    found = []
    for name in os.listdir("/proc"):
        if name.isdigit() and name != "1":
            with suppress(OSError, KeyError), open(f"/proc/{name}/status", "rb") as file:
                status = dict(line.partition(b":")[::2] for line in file)
                kilobytes = sum(int(status.get(key, b"0").split()[0]) for key in (b"RssAnon", b"RssShmem", b"VmSwap"))
                session, state = int(status[b"NSsid"].split()[-1]), status[b"State"].split()[0]
                found.append(Process(int(name), session, state, int(status[b"Threads"]), kilobytes << 10))
    return found


def send(pid: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def skip_pids(wanted: int | None) -> None:
    """Use up process ids until the next is the wanted one, or else leave a gap for a later play to catch up in."""
    with open("/proc/loadavg") as file:
        last = int(file.read().split()[-1])
    count = _PID_GAP if wanted is None else min(wanted - last - 1, 100 * _PID_GAP)
    for done in range(0, count, _PID_GAP):
        threads = [ctypes.c_ulong() for _ in range(min(_PID_GAP, count - done))]
        started = [each for each in threads if not _LIBC.pthread_create(ctypes.byref(each), None, _LIBC.getpid, None)]
        for thread in started:
            _LIBC.pthread_join(thread, None)


def kill_session(session: int) -> None:
    """Each process is stopped first, so that none can fork while the rest are found."""
    send(-session, signal.SIGSTOP)
    stopped: set[int] = set()
    while found := {each.pid for each in processes() if each.session == session} - stopped:
        for pid in found:
            send(pid, signal.SIGSTOP)
        stopped |= found
    for pid in stopped:
        send(pid, signal.SIGKILL)


class Output:
    """The start and the end of what a command prints."""

    def __init__(self, keep: int) -> None:
        self.size, self._keep, self._kept = 0, keep, bytearray()

    def add(self, data: bytes) -> None:
        self.size += len(data)
        self._kept += data
        if self.size > self._keep:
            del self._kept[self._keep // 2 : self._keep // 2 + len(self._kept) - self._keep]

    def text(self) -> str:
        gap = b"\n[%d bytes left out]\n" % (self.size - self._keep) if self.size > self._keep else b""
        return (self._kept[: self._keep // 2] + gap + self._kept[self._keep // 2 :]).decode("latin-1")


class Init:
    def __init__(self, caps: dict[str, int]) -> None:
        self._caps = caps
        self._paused: set[int] | None = None
        """While the machine is paused, the processes that were stopped already."""
        self._outputs: dict[int, Output | None] = {}
        """Pipes are read to their end, so that a background process that prints is not killed for it."""
        self._inputs: dict[int, memoryview] = {}
        self._shell, self._status, self._stopped = 0, -1, ""
        self._full: set[str] = set()
        self._files, self._next_check = 0, 0.0
        self._children, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self) -> None:
        reply: dict[str, Any] = {}
        while True:
            print(json.dumps(reply), flush=True)
            while not self._turn():
                pass
            if not (line := sys.stdin.buffer.readline()):
                return
            request = json.loads(line)
            reply = getattr(self, request.pop("do"))(**request)

    def pause(self) -> dict[str, Any]:
        self._reap()
        found = processes()
        self._paused = {each.pid for each in found if each.state == b"T"}
        send(-1, signal.SIGSTOP)
        return {"idle": not found}

    def resume(self) -> dict[str, Any]:
        for each in processes():
            if each.pid not in (self._paused or ()):
                send(each.pid, signal.SIGCONT)
        self._paused = None
        return {}

    def run(
        self, stdin: str, seconds: float, keep: int, errors: bool, pid: int | None, **command: Any
    ) -> dict[str, Any]:
        self._paused, self._status, self._stopped, self._full = None, -1, "", self._full_disks()
        (reading, writing), (taking, feeding) = os.pipe(), os.pipe()
        skip_pids(pid)
        shell = self._shell = os.fork()
        if not shell:
            self._become_shell(taking, writing, errors, **command)
        os.close(writing)
        os.close(taking)
        os.set_blocking(reading, False)
        os.set_blocking(feeding, False)
        output = self._outputs[reading] = Output(keep)
        self._inputs[feeding] = memoryview(stdin.encode("latin-1"))
        deadline = time.monotonic() + seconds
        while self._status < 0:
            if self._turn():
                sys.exit()  # Moot has hung up.
            if output.size > self._caps["output_kb"] << 10:
                self._stop(self._shell, "output")
            elif time.monotonic() > deadline and self._status < 0:
                self._stop(self._shell, "time")
        if reading in self._outputs:
            self._read(reading)
        if reading in self._outputs:
            self._outputs[reading] = None
        if feeding in self._inputs:
            del self._inputs[feeding]
            os.close(feeding)
        self._enforce()
        self._shell = 0
        return {"output": output.text(), "status": self._status, "stopped": self._stopped or None, "pid": shell}

    def _become_shell(
        self, stdin: int, stdout: int, errors: bool, script: str, env: dict[str, str], files: dict[str, str]
    ) -> NoReturn:
        try:
            os.setsid()
            os.dup2(stdin, 0)
            os.dup2(stdout, 1)
            os.dup2(stdout if errors else os.open(os.devnull, os.O_WRONLY), 2)
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            with suppress(OSError):
                os.makedirs(env["HOME"], exist_ok=True)
                os.chdir(env["HOME"])
            for path, text in files.items():
                os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
                with open(path, "w", encoding="utf-8") as file:
                    file.write(text)
            # Each thread's stack counts as data, though little of it is used.
            data = (self._caps["memory_mb"] + 8 * self._caps["processes"]) * _MB
            limits = {"NPROC": self._caps["processes"] + 1, "DATA": data, "NOFILE": 1024, "CORE": 0}
            for name, most in limits.items():
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))
            # The script is no argument, or `pkill -f NAME` would kill the shell that runs it.
            os.execve("/usr/bin/bash", ["bash", "-c", 'eval "unset RUN; $RUN"'], {**env, "RUN": script})
        except Exception as error:
            os.write(2, f"{error}\n".encode())
        finally:
            os._exit(126)

    def _turn(self) -> bool:
        """Wait for a tick or an event, deal with it, and say whether Moot has sent something."""
        poll = select.poll()
        for pipe in (0, self._children, *self._outputs):
            poll.register(pipe, select.POLLIN)
        for pipe in self._inputs:
            poll.register(pipe, select.POLLOUT)
        ready = [pipe for pipe, _ in poll.poll(1000 * (_TICK if self._paused is None else _PAUSED_TICK))]
        for pipe in ready:
            if pipe in self._outputs:
                self._read(pipe)
            elif pipe in self._inputs:
                self._write(pipe)
            elif pipe == self._children:
                os.read(pipe, 4096)
        self._reap()
        if time.monotonic() >= self._next_check:
            self._enforce()
            if self._paused is not None:
                send(-1, signal.SIGSTOP)  # A timer can wake a stopped process.
        return 0 in ready

    def _read(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            if not (data := os.read(pipe, _MB)):
                del self._outputs[pipe]
                os.close(pipe)
            elif output := self._outputs[pipe]:
                output.add(data)

    def _write(self, pipe: int) -> None:
        try:
            self._inputs[pipe] = self._inputs[pipe][os.write(pipe, self._inputs[pipe]) :]
        except BrokenPipeError:
            self._inputs[pipe] = memoryview(b"")
        except BlockingIOError:
            return
        if not self._inputs[pipe]:
            del self._inputs[pipe]
            os.close(pipe)

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._shell:
                    status = ended[1]
                    self._status = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    def _enforce(self) -> None:
        """Past a cap, the command that holds the most is killed, with all that it started."""
        found = processes()
        for cap, field, most in (
            ("memory", "memory", self._caps["memory_mb"] * _MB),
            ("processes", "threads", self._caps["processes"] - 1),
        ):
            held: Counter[int] = Counter()
            for each in found:
                held[each.session] += getattr(each, field)
            if sum(held.values()) > most:
                self._stop(held.most_common(1)[0][0], cap)
        if self._shell and self._full_disks() - self._full:
            self._stop(self._shell, "disk")
        # Empty files take no room on the disk, but do take the kernel's memory.
        before, self._files = self._files, sum(disk.f_files - disk.f_ffree for disk in map(os.statvfs, WRITABLE))
        if self._files > max(before, _FILES_PER_MB * self._caps["disk_mb"]):
            for session in [self._shell] if self._shell else {each.session for each in found}:
                self._stop(session, "disk")
        self._next_check = time.monotonic() + _TICK

    def _stop(self, session: int, cap: str) -> None:
        if session > 1:
            kill_session(session)
        if session == self._shell:
            self._stopped = self._stopped or cap

    @staticmethod
    def _full_disks() -> set[str]:
        return {path for path in WRITABLE if not os.statvfs(path).f_bavail}


if __name__ == "__main__":
    # Now no other process can trace this one, or open its end of the line to Moot.
    if _LIBC.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("prctl failed")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Init(json.loads(sys.stdin.buffer.readline())).serve()
