"""Runs a command for Moot, and ends every process that it started once Moot hangs up, as a killed Moot does too.

It is run as a script, with a socket's descriptor and the command, and imports nothing of Moot's so as to start at once.
"""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Event, Thread

_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 1


def main(socket: int, command: list[str]) -> None:
    if sys.platform == "linux":  # Orphans, such as daemons, then become this process's children.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda *_: None)
    started = Event()
    Thread(target=_run, args=(socket, command, started), daemon=True).start()
    with suppress(OSError):
        os.read(socket, 1)
    started.wait()
    _end_descendants()
    if os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)


def _run(socket: int, command: list[str], started: Event) -> None:
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        report = f"{command[0]}: {error.strerror}"
        started.set()
    else:
        started.set()
        report = str(child.wait())
    with suppress(OSError):
        os.write(socket, os.fsencode(f"{report}\n"))


def _end_descendants() -> None:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return
    import psutil

    for sent in (signal.SIGTERM, *[signal.SIGKILL] * 10):
        descendants = psutil.Process().children(recursive=True)
        for process in descendants:
            with suppress(psutil.Error):
                process.send_signal(sent)
        psutil.wait_procs(descendants, timeout=_GRACE_SECONDS if sent == signal.SIGTERM else 0.2)
        if not descendants:
            return


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
