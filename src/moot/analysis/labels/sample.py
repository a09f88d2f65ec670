"""A blind sample for a person to label: the questions as the model met them, and nothing else."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nsmallest
from pathlib import Path
from typing import Any

from moot.analysis.labels.questions import LabelTask, Question
from moot.engine import Record
from moot.errors import InputError
from moot.files import replacing
from moot.models.calls import schema_of
from moot.safety import printable, spreadsheet_cell
from moot.study.config.plan import digest

ITEM, QUESTION = "item", "question"
NOT_ASKED = "n/a"
YES, NO, NONE = "yes", "no", "none"
_LONGEST_CELL = 32_000
"""Excel breaks up a row with a cell of over 32,767 characters."""
_MOST_NUMBERS = 11


@dataclass(frozen=True, slots=True)
class ChoiceField:
    """A field of an answer that takes one of a few values. Only these can be compared."""

    path: tuple[str, ...]
    options: tuple[str, ...]

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def heading(self) -> str:
        return f"{self.name} ({' / '.join(self.options)})"

    def chosen_in(self, answer: Any) -> str:
        for key in self.path:
            answer = key in answer if isinstance(answer, list) else answer and answer[key]
        return _spelt(answer)


@lru_cache(maxsize=256)
def choices_of(answer_type: type[Record]) -> list[ChoiceField]:
    schema = schema_of(answer_type)
    return list(_choices(schema, (), schema.get("$defs", {})))


def _choices(node: Mapping[str, Any], path: tuple[str, ...], named: Mapping[str, Any]) -> Iterator[ChoiceField]:
    node = _resolved(node, named)
    if "properties" in node:
        for name, field in node["properties"].items():
            yield from _choices(field, (*path, name), named)
    elif "items" in node:
        # A set of options is a yes or a no for each.
        yield from (
            ChoiceField((*path, option), (YES, NO)) for option in _resolved(node["items"], named).get("enum", ())
        )
    elif all(each := [_values(_resolved(branch, named)) for branch in node.get("anyOf", [node])]):
        yield ChoiceField(path, tuple(_spelt(value) for values in each for value in values))


def _resolved(node: Mapping[str, Any], named: Mapping[str, Any]) -> Mapping[str, Any]:
    return named[node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def _values(node: Mapping[str, Any]) -> Sequence[Any]:
    if node.get("type") == "integer" and {"minimum", "maximum"} <= node.keys():
        numbers = range(node["minimum"], node["maximum"] + 1)
        return numbers if len(numbers) <= _MOST_NUMBERS else ()
    closed: dict[Any, Sequence[Any]] = {"boolean": (True, False), "null": (None,)}
    return node.get("enum") or closed.get(node.get("type"), ())


def _spelt(value: Any) -> str:
    return YES if value is True else NO if value is False else NONE if value is None else str(value)


def items(task: LabelTask) -> Iterator[tuple[str, Question]]:
    """Every question, under a name that hides its episode and that no spreadsheet takes for a number."""
    for row in task.episodes:
        for question in task.questions(row):
            yield "q" + digest(task.labelling.name, row.id, question.recorded.step), question


def write_sample(tasks: Sequence[LabelTask], path: Path, size: int) -> int:
    """Up to `size` questions of each task. They go by their hashed names, so the draw is random but repeatable."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the name must end in .csv.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's labels. Name another file.")
    drawn = [item for task in tasks for item in nsmallest(size, items(task), key=lambda item: item[0])]
    if not drawn:
        raise InputError(f"{tasks[0].archive.path} has nothing to label: no step holds words to read.")
    columns = list(dict.fromkeys(choice for _, question in drawn for choice in choices_of(question.answer_type)))
    # Without the byte-order mark, Excel does not read the file as UTF-8.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([ITEM, QUESTION, *(_cell(column.heading) for column in columns)])
        for name, question in drawn:
            asked = choices_of(question.answer_type)
            writer.writerow([name, _cell(question.text), *("" if column in asked else NOT_ASKED for column in columns)])
    return len(drawn)


def _cell(text: str) -> str:
    if len(text := printable(text)) > _LONGEST_CELL:
        half = _LONGEST_CELL // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half:,} characters do not fit in a cell]\n{text[-half:]}"
    return spreadsheet_cell(text)
