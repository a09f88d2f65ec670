"""How SQLite is to open a store, given its permissions and the `-wal` and `-shm` files beside it."""

import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.errors import InputError


def is_writable(path: Path) -> bool:
    return os.access(path.resolve().parent, os.W_OK) and (not path.exists() or os.access(path, os.W_OK))


def uri_to_write(path: Path) -> str:
    if not is_writable(path):
        raise InputError(f"{path} cannot be written: it or its folder is read-only. Work on a copy, or allow writing.")
    # SQLite gives these the mode that the store had when it made them, which may have been read-only.
    for file in (_beside(path, "-wal"), _beside(path, "-shm")):
        if not os.access(file, os.W_OK):
            with suppress(OSError):
                shutil.copymode(path, file)
    return path.resolve().as_uri()


def uri_to_read(path: Path, opened: ExitStack) -> str:
    """Even a reader makes files beside a store, unless it is told that the store cannot change."""
    if is_writable(path):
        return uri_to_write(path)
    if not has_log(path):
        return f"{path.resolve().as_uri()}?immutable=1"
    if _beside(path, "-shm").exists():
        return f"{path.resolve().as_uri()}?mode=ro"
    copy = Path(opened.enter_context(TemporaryDirectory()), "store")
    for suffix in ("", "-wal"):
        shutil.copyfile(_beside(path, suffix), _beside(copy, suffix))
    return copy.as_uri()


def has_log(path: Path) -> bool:
    return (log := _beside(path, "-wal")).exists() and log.stat().st_size > 0


def _beside(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}{suffix}")
