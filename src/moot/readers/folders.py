"""Finds the logs in folders."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from moot.readers.containers import Source, natural
from moot.readers.formats import atif, claude_code
from moot.readers.records import looks_like_log

# These are always read, so that a broken one is named. Other files are read only if they start like a log.
_LOGS = (".json", ".jsonl", ".ndjson", ".eval", ".traj")
_PACKED_LOGS = (".json.gz", ".jsonl.gz", ".ndjson.gz")
_TABLES = (".csv", ".tsv")
_TEXTS = (".txt", ".log", ".out", "")
_NEVER_LOGS = ("package.json", "sessions-index.json", "eval-set.json")
_TOOL_FOLDERS = ("__pycache__", "__MACOSX", "node_modules")


def log_files(paths: Iterable[Path | str]) -> Iterator[Path]:
    """The files named, and the logs under the folders named, in natural order and each run once."""
    for path in map(Path, paths):
        if str(path) != "-" and path.is_dir():
            yield from _walk(path, set(), set())
        else:
            yield path


def _walk(folder: Path, companions: set[Path], visited: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in visited:  # a link that leads back
        return
    visited.add(real)
    names = sorted((entry.name for entry in folder.iterdir() if not entry.name.startswith(".")), key=natural)
    for name in names:
        if name.endswith(".json") and real / name not in companions and (path := folder / name).is_file():
            companions |= atif.companions(path, Source(path).head())
    for name in names:
        path = folder / name
        if path.is_dir() and name not in _TOOL_FOLDERS:
            yield from _walk(path, companions, visited)
        elif path.is_file() and real / name not in companions and _is_log(path):
            yield path


def _is_log(path: Path) -> bool:
    suffix = path.suffix.lower()
    if path.name in _NEVER_LOGS or claude_code.is_companion(path):
        return False
    if suffix in _TABLES or suffix in _TEXTS:
        return looks_like_log(Source(path).head(), is_table=suffix in _TABLES)
    return suffix in _LOGS or path.name.lower().endswith(_PACKED_LOGS)
