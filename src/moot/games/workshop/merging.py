"""Git's three-way merge of one file, by libgit2, wholly in memory."""

from functools import lru_cache
from typing import Any, NamedTuple

import pygit2
from pygit2.enums import FileMode, ObjectType


class Merged(NamedTuple):
    clean: bool
    text: str
    """With conflict markers, unless the merge was clean."""


class _Blobs(pygit2.OdbBackend):
    """An object database that is only a dictionary, so that libgit2 needs no repository on disk."""

    def __init__(self) -> None:
        super().__init__()
        self._contents: dict[pygit2.Oid, bytes] = {}

    def entry(self, label: str, text: str) -> pygit2.IndexEntry:
        oid = pygit2.hash(contents := text.encode())
        self._contents[oid] = contents
        return pygit2.IndexEntry(label, oid, FileMode.BLOB)

    def read_cb(self, oid: Any) -> tuple[int, bytes]:
        return ObjectType.BLOB, self._contents[oid]


@lru_cache(maxsize=1024)
def merge(base: str, main: str, yours: str) -> Merged:
    """Both sets of changes to `base`. A file that does not exist is the empty text."""
    if main == base:
        return Merged(True, yours)
    blobs, database, repository = _Blobs(), pygit2.Odb(), pygit2.Repository()
    database.add_backend(blobs, 1)
    repository.set_odb(database)
    result = repository.merge_file_from_index(
        blobs.entry("base", base), blobs.entry("main", main), blobs.entry("yours", yours), use_deprecated=False
    )
    return Merged(result.automergeable, result.contents)
