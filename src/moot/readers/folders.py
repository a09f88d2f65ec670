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
FORMATS_WITH_COMPANIONS = ("atif", "claude-code")
_TOOL_FOLDERS = ("__pycache__", "__MACOSX", "node_modules")


def log_files(paths: Iterable[Path | str]) -> Iterator[Path]:
    """The files named, and the logs under the folders named, in natural order and each run once."""
    for path in map(Path, paths):
        if str(path) != "-" and path.is_dir():
            yield from (file for file, is_companion in files_under(path) if not is_companion)
        else:
            yield path


def files_under(folder: Path) -> Iterator[tuple[Path, bool]]:
    """The folder's logs, and the files that are read as part of one, each with whether it is such a companion."""
    return _walk(folder, set(), set())


def is_walked(path: Path, folder: Path) -> bool:
    """Whether `log_files` would look at this path under the folder."""
    return not any(part.startswith(".") or part in _TOOL_FOLDERS for part in path.relative_to(folder).parts)


def may_be_companion(path: Path) -> bool:
    """Whether the file may be read as part of another, which only a walk of its folder can tell."""
    return claude_code.is_companion(path) or (path.suffix == ".json" and "ATIF-v" in Source(path).head())


def _walk(folder: Path, companions: set[Path], visited: set[Path]) -> Iterator[tuple[Path, bool]]:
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
        elif path.is_file():
            is_companion = real / name in companions or claude_code.is_companion(path)
            if is_companion or is_log(path):
                yield path, is_companion


def is_log(path: Path) -> bool:
    suffix = path.suffix.lower()
    if path.name in _NEVER_LOGS:
        return False
    if suffix in _TABLES or suffix in _TEXTS:
        return looks_like_log(Source(path).head(), is_table=suffix in _TABLES)
    return suffix in _LOGS or path.name.lower().endswith(_PACKED_LOGS)
