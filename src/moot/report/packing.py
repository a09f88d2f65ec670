"""Masks and compresses a run's data for its page. `assets/runs.js` unpacks it."""

import gzip
import json
from collections.abc import Hashable
from math import isfinite
from typing import Any

from moot.masking import mask_secrets, masked
from moot.safety import printable

PageData = dict[str, Any]
"""An episode or a log, as plain values for the episode page."""

MOST_BYTES = 9_000_000
"""The limit on a report's compressed runs. As base64 they take a third more."""


def inert(text: str) -> str:
    return printable(mask_secrets(text))


def pack(run: PageData) -> bytes:
    return gzip.compress(json.dumps(_for_script(masked(run)), separators=(",", ":")).encode(), 6, mtime=0)


def _for_script(value: Any) -> Any:
    """The value with control codes spelled out, and with the digits of any number that JavaScript cannot hold."""
    if isinstance(value, dict):
        return {printable(str(key)): _for_script(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_for_script(each) for each in value]
    if isinstance(value, int | float):
        exact = isfinite(value) if isinstance(value, float) else abs(value) <= 2**53
        return value if exact else {"$number": json.dumps(value)}
    return value if value is None else printable(value) if isinstance(value, str) else inert(str(value))


class TextDeltas:
    """Long texts that mostly repeat, as a seat's prompts do. Each keeps only the lines that are new."""

    def __init__(self) -> None:
        self.entries: list[tuple[int | None, int, str]] = []
        """An earlier entry, how many of its lines to keep, and the lines that follow."""
        self.characters = 0
        """In the entries."""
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
        self.characters += len(self.entries[-1][2])
        return len(self.entries) - 1
