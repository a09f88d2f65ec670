"""The fields of an answer on which a person and a model can be compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from moot.engine import Question, Record
from moot.models.calls import schema_of

YES, NO, NONE = "yes", "no", "none"
_MOST_NUMBERS = 11


@dataclass(frozen=True, slots=True)
class ChoiceField:
    """A field of an answer that takes one of a few values or, with no options, a number."""

    path: tuple[str, ...]
    options: tuple[str, ...]
    title: str = ""

    @property
    def name(self) -> str:
        return self.title or ".".join(self.path)

    @property
    def heading(self) -> str:
        return f"{self.name} ({' / '.join(self.options) or 'a number'})"

    def chosen_in(self, answer: Any) -> str:
        for key in self.path:
            answer = key in answer if isinstance(answer, list) else answer and answer[key]
        return _spelt(answer)


def answer_field(question: Question) -> ChoiceField:
    return ChoiceField(("answer",), (YES, NO) if question.answer == "yes_no" else question.options, question.name)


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
