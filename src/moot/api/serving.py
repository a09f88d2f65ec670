"""Serves an application on this machine alone."""

import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from moot.errors import InputError
from moot.monitor import result_of

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError):
        raise InputError(
            f"Port {port} is in use or not allowed. Name another with --port; 0 takes a free one."
        ) from None


def serve(app: Any, listener: socket.socket, ready: Callable[[str], None]) -> None:
    """Until interrupted. The server has a thread of its own, since a notebook's loop is busy with the caller."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=5))
    with suppress(KeyboardInterrupt), ThreadPoolExecutor(1) as thread:
        try:
            serving = thread.submit(copy_context().run, server.run, [listener])
            ready(f"http://{HOST}:{listener.getsockname()[1]}/")
            result_of(serving)
        finally:
            server.should_exit = True
