"""A folder as it was before a run, and fresh copies of it."""

import io
import os
import shutil
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.errors import InputError
from moot.masking import mask_secrets, mask_whole_keys
from moot.recording.program import Program
from moot.store.recordings import Recordings

MOST_BYTES, MOST_FILES = 256 << 20, 50_000
_LEFT_OUT = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache")
_STORE_ENDINGS = ("", "-wal", "-shm", ".lock")
_HOLDS_A_KEY = "moot.holds_a_key"
_LARGEST_SETTINGS_FILE = 100_000


def with_copy(program: Program, copied: Path, store: Recordings) -> Program:
    """The program with a snapshot of a folder as it is now."""
    copied, folder = copied.resolve(), Path(program.folder)
    if not copied.is_dir():
        raise InputError(f"--copy {copied}: there is no such folder.")
    if not (copied.is_relative_to(folder) or folder.is_relative_to(copied)):
        raise InputError(f"--copy {copied}: it must hold the folder that the program runs in, {folder}, or lie in it.")
    snapshot = store.add_snapshot(_snapshot(copied, store.database.path))
    return program.model_copy(update={"copied": str(copied), "snapshot": snapshot})


def _snapshot(folder: Path, store: Path) -> bytes:
    """A tar file. Installed packages are only linked to, and a file that holds a key is only named."""
    stores = {f"{store.resolve()}{ending}" for ending in _STORE_ENDINGS}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for count, path in enumerate(_walk(folder, stores)):
            entry = archive.gettarinfo(path, path.relative_to(folder).as_posix()) if not path.is_socket() else None
            if entry is None or entry.isfifo() or entry.isdev():
                continue
            if count > MOST_FILES or buffer.tell() + entry.size > MOST_BYTES:
                raise InputError(
                    f"--copy {folder}: it has over {MOST_FILES:,} files or {MOST_BYTES >> 20} MB. Name the part that "
                    "the program changes, or use --reset."
                )
            content = path.read_bytes() if entry.isfile() else b""
            if _is_installed(path) or (entry.issym() and not path.resolve().is_relative_to(folder)):
                entry.type, entry.linkname = tarfile.SYMTYPE, str(path.resolve())
            elif entry.issym():
                entry.linkname = os.path.relpath(path.resolve(), path.parent)
            elif entry.isfile() and _holds_a_key(path, content):
                entry.pax_headers, content = {_HOLDS_A_KEY: "1"}, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@contextmanager
def in_a_copy(program: Program, packed: bytes) -> Iterator[Program]:
    """The program as it runs in a fresh copy, which is then deleted."""
    copied, folder = Path(program.copied or ""), Path(program.folder)
    top = folder if copied.is_relative_to(folder) else copied
    with TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True) as scratch:
        new_top = Path(scratch).resolve() / top.name
        copy = new_top / copied.relative_to(top)
        copy.mkdir(parents=True, exist_ok=True)
        # Where only a part of the working folder is copied, the rest is linked to.
        for parent in copied.relative_to(top).parents:
            for entry in (top / parent).iterdir():
                if not (link := new_top / parent / entry.name).exists():
                    link.symlink_to(entry)
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(copy, filter="tar")
            for name in (entry.name for entry in archive if _HOLDS_A_KEY in entry.pax_headers):
                shutil.copy(copied / name, copy / name) if (copied / name).is_file() else (copy / name).unlink()

        def moved(text: str) -> str:
            return text.replace(str(copied), str(copy))

        yield program.model_copy(
            update={
                "folder": str(new_top / folder.relative_to(top)),
                "copied": str(copy),
                "command": list(map(moved, program.command)),
                "env": {name: moved(value) for name, value in program.env.items()},
                **{name: moved(text) for name in ("check", "reset") if (text := getattr(program, name))},
            }
        )


def _walk(folder: Path, stores: set[str]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name not in _LEFT_OUT and str(path) not in stores:
            yield path
            if path.is_dir() and not path.is_symlink() and not _is_installed(path):
                yield from _walk(path, stores)


def _is_installed(path: Path) -> bool:
    return path.is_dir() and (path.name == "node_modules" or (path / "pyvenv.cfg").exists())


def _holds_a_key(path: Path, content: bytes) -> bool:
    text = content.decode("latin-1")
    mask = mask_secrets if len(content) < _LARGEST_SETTINGS_FILE else mask_whole_keys
    return path.name.startswith(".env") or mask(text) != text
