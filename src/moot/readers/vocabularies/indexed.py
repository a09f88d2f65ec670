"""Rebuilds lists that were flattened into attributes such as `llm.input_messages.12.message.role`."""

from typing import Any

from moot.readers.values import Json, decoded, mappings

_MOST_DOTS = 16


def indexed(attributes: Json, name: str) -> tuple[list[Json], bool]:
    """The list under a name, and whether its numbering has gaps."""
    if name in attributes:  # a dataframe's export keeps the list, with dotted keys in its items
        return [_lists(_nested(item, "")) for item in mappings(decoded(attributes[name]))], False
    tree = _nested(attributes, f"{name}.")
    numbers = [key for key in tree if _is_index(key)]
    items = mappings(_lists({number: tree[number] for number in numbers}))
    return items, bool(numbers) and max(map(int, numbers)) >= len(numbers)


def _nested(attributes: Json, prefix: str) -> Json:
    tree: Json = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            *path, leaf = key[len(prefix) :].split(".", _MOST_DOTS)
            branch = tree
            for part in path:
                if not isinstance(branch.get(part), dict):
                    branch[part] = {}
                branch = branch[part]
            branch[leaf] = value
    return tree


def _lists(value: Any) -> Any:
    if isinstance(value, list):
        return [_lists(_nested(item, "")) if isinstance(item, dict) else item for item in value]
    if not isinstance(value, dict):
        return value
    if value and all(map(_is_index, value)):
        return [_lists(value[key]) for key in sorted(value, key=int)]
    return {key: inner if key == "arguments" else _lists(inner) for key, inner in value.items()}


def _is_index(key: str) -> bool:
    return key.isdecimal() and len(key) < 10
