"""Notices that a log is one page of an API's answer."""

from moot.readers.values import Json, dig, first, mapping, whole

_CURSORS = (
    *("meta.cursor", "meta.nextCursor", "cursors.next", "next_cursor", "nextCursor", "next_page_token"),
    *("nextPageToken", "has_more", "hasMore", "next_page", "links.next", "pagination.next_cursor"),
)
_KEYS = frozenset(path.partition(".")[0] for path in _CURSORS)


class Pages:
    """A file may hold several pages, joined in order. Then the last one says whether more follow."""

    def __init__(self) -> None:
        self.warning = ""
        self._numbers: set[int | None] = set()

    def note(self, record: Json) -> None:
        if _KEYS.isdisjoint(record) or not any(isinstance(value, list) for value in record.values()):
            return
        meta = mapping(record.get("meta"))
        sign = next((f"`{path}` shows more pages" for path in _CURSORS if dig(record, *path.split("."))), "")
        if total := whole(first(meta, "totalPages", "total_pages")):
            self._numbers.add(whole(meta.get("page")))
            sign = f"`meta.totalPages` shows {total} pages" if len(self._numbers) < total else ""
        self.warning = sign and f"The log is one page of several: {sign}. Fetch the rest, and join the files with cat."
