"""Writes a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from moot.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block ends well. Missing folders are made.

    Otherwise the old file stands, and an `OSError` names `path`.
    """
    # A pipe or a device cannot be replaced, and holds nothing to lose.
    if path.exists() and not path.is_file():
        yield path
        return
    target = path.resolve()
    partial = target.with_name(f".moot-{token_hex(6)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, partial)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_file(path: Path, content: str | bytes) -> None:
    """Text is written as UTF-8."""
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def stamp_of(path: Path) -> str:
    """A string that changes when the file does, and is empty where there is none. A store's write-ahead log counts."""
    stamps = []
    for name in (path, f"{path}-wal"):
        with suppress(OSError):
            # Merely reading a store makes an empty log.
            if (about := os.stat(name)).st_size or name is path:  # noqa: PTH116
                stamps.append(f"{about.st_ino}:{about.st_size}:{about.st_mtime_ns}")
    return " ".join(stamps)


def check_not_input(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over a file that is being read, under whatever name."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is also the input, and would be lost. Name another file.")
