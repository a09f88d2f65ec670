"""The alternatives that tools list, such as the rows of a search, and which of them an agent picks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from moot.blame.evidence.actions import ActionKind
from moot.blame.evidence.exchanges import Exchange, Field, fields_of
from moot.blame.evidence.values import ValueKind, values_in
from moot.trace import Step

_MOST_ROWS = 100
_MOST_TABLES = 30
_DEEPEST = 5
_LONGEST_NAME = 60
_SHORTEST_NAME = 2
_LONGEST_LINE = 300
_NAMING = re.compile(r"(?i:\A|[_ -]|(?<=[a-z])(?=[A-Z]))(?i:id|name|title|sku|code|number|no|ref|key)\Z")
_ROW_BREAK = re.compile(r"\n|; ")


@dataclass(eq=False)
class Record:
    fields: list[Field]
    names: list[str] = field(default_factory=list)
    """The values that tell it from the other rows."""

    def is_in(self, text: str) -> bool:
        return any(_stands_in(name.lower(), text) for name in self.names)


@dataclass(frozen=True)
class Table:
    result: Step
    rows: list[Record]

    def picked_in(self, text: str) -> Record | None:
        """The row that a text names, if it names just one."""
        text = text.lower()
        named = [row for row in self.rows if row.is_in(text)]
        return named[0] if len(named) == 1 else None


class Records:
    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        self._tables = [
            Table(each.result, _named(rows))
            for each in exchanges
            if each.result and not each.failure and each.kind is not ActionKind.HANDOFF
            for rows in islice(_lines(each.data) if isinstance(each.data, str) else _lists(each.data), _MOST_TABLES)
            if 1 < len(rows) <= _MOST_ROWS
        ]

    def before(self, step: Step) -> list[Table]:
        """The latest first."""
        earlier = (table for table in reversed(self._tables) if table.result.index < step.index)
        return list(islice(earlier, _MOST_TABLES))


def _lists(data: object, depth: int = _DEEPEST) -> Iterator[list[list[Field]]]:
    children = list(data.values()) if isinstance(data, dict) else data if isinstance(data, list) else []
    if children and all(isinstance(each, dict) and each.keys() & children[0].keys() for each in children):
        keys = [[("id", key)] for key in data] if isinstance(data, dict) else [[] for _ in children]
        yield [key + fields_of(each) for key, each in zip(keys[: _MOST_ROWS + 1], children, strict=False)]
    elif depth:
        for child in children[:_MOST_ROWS]:
            yield from _lists(child, depth - 1)


def _lines(text: str) -> Iterator[list[list[Field]]]:
    """Lines of plain text that each open with an identifier."""
    rows: list[list[Field]] = []
    for line in _ROW_BREAK.split(text, _MOST_ROWS):
        values = list(values_in(line)) if len(line) < _LONGEST_LINE else []
        if key := next((each for each in values[:2] if each.kind is ValueKind.ID), None):
            rest = ((v, "price" if v.is_money else " ".join(sorted(v.unit or v.name))) for v in values if v != key)
            rows.append([("id", key.text), *((name, v.number or v.text) for v, name in rest)])
            rows[-1] += (("", part.strip()) for part in re.split(r"[,|()]", line) if not re.search(r"\d", part))
    yield rows


def _named(rows: list[list[Field]]) -> list[Record]:
    counts = Counter(str(value).lower() for row in rows for value in {str(value) for _, value in row})
    columns = defaultdict(list)
    for row in rows:
        for key, value in row:
            columns[key].append(value)
    naming = {key for key in columns if _NAMING.search(key)} | {
        key for key, value in rows[0][:1] if isinstance(value, str)
    }
    return [
        Record(row, [text for key, value in row if key in naming and _tells_apart(text := str(value), counts)])
        for row in rows
    ]


def _tells_apart(name: str, counts: Counter[str]) -> bool:
    return counts[name.lower()] == 1 and _SHORTEST_NAME + name.isdigit() <= len(name) <= _LONGEST_NAME


def _stands_in(name: str, text: str) -> bool:
    return name in text and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\d)", text) is not None
