"""The rows of a CSV file, as spreadsheets and people save it."""

import csv
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from moot.readers.containers import LARGEST_DOCUMENT, RawRecord, Source

_SEPARATORS = ",;\t|"
_LATEST_HEADER = 30

csv.field_size_limit(LARGEST_DOCUMENT)


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def find_header(head: str, is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first line that names the columns wanted. A title may stand above it."""
    for number, line in enumerate(head.split("\n")[:_LATEST_HEADER], 1):
        for separator in filter(line.__contains__, _SEPARATORS):
            names = [name.strip() for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
            if len(names) > 1 and is_header(names):
                return Header(number, separator, names)
    return None


def sheet_records(lines: Iterable[str], header: Header, source: Source) -> Iterator[RawRecord]:
    names = header.names
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise source.error(f"two columns are named '{repeated}'. Rename one.", f"line {header.line}")
    reader = csv.reader(
        islice(lines, header.line, None), delimiter=header.separator, skipinitialspace=True, strict=True
    )
    place = f"line {header.line + 1}"
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[len(names) :]):
                raise source.error(
                    f"more cells than columns. Put quotes around text that holds {header.separator!r}.", place
                )
            if any(cells) and cells != names:
                yield RawRecord(dict(zip(names, cells + [""] * len(names), strict=False)), place)
            place = f"line {header.line + reader.line_num + 1}"
    except csv.Error as error:
        raise source.error('a quotation mark is not closed. Inside quotes, write one as "".', place) from error
