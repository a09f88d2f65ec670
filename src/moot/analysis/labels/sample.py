"""A blind sample for a person to label: the questions as the model met them, and nothing else."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from pathlib import Path

from moot.analysis.labels.items import Item, LabelTask
from moot.errors import InputError
from moot.files import replacing
from moot.safety import printable, spreadsheet_cell
from moot.study.config.plan import digest

ITEM, QUESTION = "item", "question"
NOT_ASKED = "n/a"
_LONGEST_CELL = 32_000
"""Excel breaks up a row with a cell of over 32,767 characters."""


def named_items(task: LabelTask) -> Iterator[tuple[str, Item]]:
    """Every item, under a name that hides its episode and that no spreadsheet takes for a number."""
    for row in task.episodes:
        for item in task.items(row):
            yield "q" + digest(task.name, row.id, item.place), item


def write_sample(tasks: Sequence[LabelTask], path: Path, size: int) -> int:
    """Up to `size` questions of each task."""
    check_sample_path(path)
    drawn = [item for task in tasks for item in drawn_from(named_items(task), size)]
    if not drawn:
        raise InputError(f"{tasks[0].archive.path} has nothing to label: no step holds words to read.")
    write_items(drawn, path)
    return len(drawn)


def drawn_from(named: Iterable[tuple[str, Item]], size: int) -> list[tuple[str, Item]]:
    """Items go by their hashed names, so the draw is random but repeatable."""
    return nsmallest(size, named, key=lambda item: item[0])


def check_sample_path(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the name must end in .csv.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's labels. Name another file.")


def write_items(drawn: Sequence[tuple[str, Item]], path: Path) -> None:
    columns = list(dict.fromkeys(choice for _, item in drawn for choice in item.choices))
    # Without the byte-order mark, Excel does not read the file as UTF-8.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([ITEM, QUESTION, *(_cell(column.heading) for column in columns)])
        for name, item in drawn:
            writer.writerow(
                [name, _cell(item.text), *("" if column in item.choices else NOT_ASKED for column in columns)]
            )


def _cell(text: str) -> str:
    if len(text := printable(text)) > _LONGEST_CELL:
        half = _LONGEST_CELL // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half:,} characters do not fit in a cell]\n{text[-half:]}"
    return spreadsheet_cell(text)
