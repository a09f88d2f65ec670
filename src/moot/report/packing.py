"""Masks and compresses a run's data for its page. `assets/runs.js` unpacks it."""

import gzip
import json
from collections.abc import Hashable
from typing import Any

from moot.masking import mask_secrets
from moot.safety import printable

PageData = dict[str, Any]
"""An episode or a log, as plain values for the episode page."""

MOST_BYTES = 9_000_000
"""The limit on a report's compressed runs. As base64 they take a third more."""


def inert(text: str) -> str:
    return printable(mask_secrets(text))


def pack(run: PageData) -> bytes:
    return gzip.compress(json.dumps(_clean(run), separators=(",", ":")).encode(), compresslevel=6, mtime=0)


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return inert(value)
    if isinstance(value, dict):
        return {key: _clean(each) for key, each in value.items()}
    return [_clean(each) for each in value] if isinstance(value, list | tuple) else value


class TextDeltas:
    """Long texts that mostly repeat, as a seat's prompts do. Each keeps only the lines that are new."""

    def __init__(self) -> None:
        self.entries: list[tuple[int | None, int, str]] = []
        """An earlier entry, how many of its lines to keep, and the lines that follow."""
        self._latest: dict[Hashable, tuple[int, list[str]]] = {}

    def add(self, text: str, series: Hashable) -> int:
        """Store the text as a change to the last one of its series, and return its index in `entries`."""
        lines = text.split("\n")
        base, before = self._latest.get(series, (None, []))
        if base is not None and lines == before:
            return base
        # Always store the last line: an empty remainder would be read back as one empty line.
        kept = next((n for n, (old, new) in enumerate(zip(before, lines, strict=False)) if old != new), len(before))
        kept = min(kept, len(lines) - 1)
        self._latest[series] = (len(self.entries), lines)
        self.entries.append((base if kept else None, kept, "\n".join(lines[kept:])))
        return len(self.entries) - 1
