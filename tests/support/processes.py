"""Commands in processes of their own."""

import os
import sys
import time
from contextlib import suppress

import psutil

from moot.cli import main


def command_in_child(arguments, environment, folder, begun):
    os.setsid()
    os.chdir(folder)
    os.environ.update(environment)
    for number in (1, 2):
        os.dup2(os.open("output.txt", os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.argv = ["moot", *arguments]
    begun.set()
    main()


def left_in(session):
    """The live processes of a session, after some seconds' grace."""
    deadline = time.monotonic() + 10
    while True:
        left = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                    left.append(process)
        if not left or time.monotonic() > deadline:
            return left
        time.sleep(0.1)
