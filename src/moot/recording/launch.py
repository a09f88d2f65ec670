"""Runs a program once: its reset, its command and its check. Nothing that they start outlives the run."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from moot.errors import InputError
from moot.masking import mask_secrets
from moot.recording.program import CANNOT_RUN, Ending, Program

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_OUTPUT_READ, _OUTPUT_KEPT = 64_000, 4000
_TIMED_OUT = 124
Stream = int | IO[bytes] | None


async def launch(
    program: Program, variables: Mapping[str, str], *, replay: bool, stdout: Stream, timeout: float | None
) -> Ending:
    """Only the command gets `variables`. Unless it is a replay, it has the user's terminal, and `stdout`."""
    environment = {**os.environ, "PWD": program.folder, **program.env, **({"MOOT_REPLAY": "1"} if replay else {})}
    async with AsyncExitStack() as stack:

        async def run(command: Sequence[str], env: Mapping[str, str], *streams: Stream) -> int | None:
            try:
                async with asyncio.timeout(timeout):
                    return await _supervised(stack, command, program.folder, env, *streams)
            except TimeoutError:
                return None

        async def shell(command: str) -> tuple[int, str]:
            output = _scratch(stack)
            code = await run(["/bin/sh", "-c", command], environment, subprocess.DEVNULL, output, output)
            return _TIMED_OUT if code is None else code, _tail(output)

        if program.reset and (reset := await shell(program.reset))[0]:
            raise InputError(f"--reset `{program.reset}` exited with {reset[0]}. {reset[1]}".strip())
        output = _scratch(stack)
        stdin = subprocess.DEVNULL if replay else None
        started = time.monotonic()
        code = await run(
            program.command,
            {**environment, **variables, **_no_proxy(environment)},
            stdin if program.stdin is None else _scratch(stack, program.stdin),
            *((output, output) if replay else (stdout, None)),
        )
        seconds, check_code, printed = time.monotonic() - started, None, _tail(output)
        if program.check and code is not None:
            check_code, checked = await shell(program.check)
            printed = f"{printed}\n{checked}".strip() if code else checked
        return Ending(exit_code=code, check_code=check_code, output=printed, seconds=seconds)


def check_was_found(program: Program, ending: Ending, advice: str = "") -> None:
    if ending.check_code in CANNOT_RUN:
        raise InputError(f"--check `{program.check}` could not be run: {ending.output}{advice}")


async def _supervised(
    stack: AsyncExitStack, command: Sequence[str], folder: str, env: Mapping[str, str], *streams: Stream
) -> int:
    """The command's exit code. What it leaves running, such as a server for the check, ends with the stack."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-I", _SUPERVISOR, str(theirs.fileno()), *command],
            cwd=folder,
            env=env,
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            pass_fds=[theirs.fileno()],
            # Only a process of the terminal's own session can read from it.
            start_new_session=streams[0] is not None or not os.isatty(0),
        )
    stack.push_async_callback(asyncio.to_thread, process.wait)
    stack.callback(ours.close)
    ours.setblocking(False)
    report = os.fsdecode(await asyncio.get_running_loop().sock_recv(ours, 65536)).strip()
    if not report.lstrip("-").isdigit():
        raise InputError(f"The program cannot be run in {folder}. {report or 'Its supervisor was killed'}.")
    return int(report)


def _no_proxy(environment: Mapping[str, str]) -> dict[str, str]:
    """A proxy of the user's must not be asked for Moot's."""
    given = environment.get("no_proxy") or environment.get("NO_PROXY")
    if given == "*" or not any(name.lower() in ("http_proxy", "all_proxy") for name in environment):
        return {}
    return dict.fromkeys(("no_proxy", "NO_PROXY"), f"{given},127.0.0.1" if given else "127.0.0.1")


def _scratch(stack: AsyncExitStack, text: str = "") -> IO[bytes]:
    file = stack.enter_context(TemporaryFile())  # noqa: SIM115
    file.write(text.encode())
    file.seek(0)
    return file


def _tail(file: IO[bytes]) -> str:
    start = max(0, os.fstat(file.fileno()).st_size - _OUTPUT_READ)
    return mask_secrets(os.pread(file.fileno(), _OUTPUT_READ, start).decode(errors="replace"))[-_OUTPUT_KEPT:].strip()
